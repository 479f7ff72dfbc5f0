"""The resampler against SciPy, and the microfrontend against pymicro-features."""

from functools import partial

import micro_features_cpp as pymicro  # type: ignore[import-not-found, unused-ignore]
import numpy as np
from scipy.signal import resample_poly

import quern
from compare import report, time_in_turns
from quern.typing import Array
from samples import read_speech


def compare_resampling(
    speech: Array, input_rate: int, output_rate: int, target: float | None
) -> None:
    clip = quern.resample(speech / np.float32(32768), 16000, input_rate)
    ours = partial(quern.resample, clip, input_rate, output_rate)
    theirs = partial(resample_poly, clip, output_rate, input_rate)
    np.testing.assert_allclose(ours(), theirs(), rtol=0, atol=1e-5 * np.abs(clip).max())
    work = (
        f"Resampling {len(speech) / 16000:.1f} s, {input_rate / 1e3:g} to {output_rate / 1e3:g} kHz"
    )
    our_time, their_time = time_in_turns([ours, theirs])
    report(work, "SciPy's resample_poly in f32", our_time, their_time, target)


def compare_micro_frontend(speech: Array) -> None:
    """The peer takes 10 ms a call. It gets them ready cut, and skips its Python wrapper."""
    chunks = list(speech[: len(speech) // 160 * 160].reshape(-1, 160))
    packets = [chunk.tobytes() for chunk in chunks]
    ours, theirs = quern.MicroFrontend("microwakeword"), pymicro.create_frontend()

    def our_chunks() -> None:
        for chunk in chunks:
            ours.process(chunk)

    def their_chunks() -> None:
        for packet in packets:
            pymicro.process_samples(theirs, packet)

    expected = [value for packet in packets for value in pymicro.process_samples(theirs, packet)[0]]
    np.testing.assert_array_equal(ours.process(speech).ravel() * 0.0390625, expected)
    clip, chunked, peer = time_in_turns([lambda: ours.process(speech), our_chunks, their_chunks])
    work = f"Microfrontend, {len(speech) / 16000:.1f} s"
    report(f"{work} in one call", "pymicro-features", clip, peer, 10)
    report(f"{work} in 10 ms chunks", "pymicro-features", chunked, peer, 4)


def main() -> None:
    speech = read_speech()
    compare_resampling(speech, 48000, 16000, 5)
    compare_resampling(speech, 44100, 16000, 5)
    compare_resampling(speech, 8000, 16000, None)
    compare_resampling(speech, 16000, 48000, None)
    compare_micro_frontend(speech)


if __name__ == "__main__":
    main()
