"""The resampler against SciPy, the microfrontend against pymicro-features, and both for an hour."""

import os
import wave
from functools import partial
from pathlib import Path

import micro_features_cpp as pymicro  # type: ignore[import-not-found, unused-ignore]
import numpy as np
from scipy.signal import resample_poly

import quern
from compare import report, time_in_turns
from quern.typing import Array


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


def resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def compare_hour_with_minute(
    name: str,
    old: quern.MicroFrontend | quern.Resampler,
    young: quern.MicroFrontend | quern.Resampler,
    second: Array,
) -> None:
    """Times 10 ms pushes into a stream that is an hour old, and into one that is reset instead."""
    chunks = list(second.reshape(100, -1))

    def push(stream: quern.MicroFrontend | quern.Resampler, seconds: int) -> None:
        for _ in range(seconds):
            for chunk in chunks:
                stream.process(chunk)

    def first_minute() -> None:
        young.reset()
        push(young, 60)

    push(old, 60)
    before = resident_bytes()
    push(old, 59 * 60)
    growth = (resident_bytes() - before) // 1024
    late, early = time_in_turns([lambda: push(old, 60), first_minute])
    work = f"{name}, a minute streamed after an hour (memory grew by {growth} KiB)"
    report(work, "Its first minute", late, early)


def main() -> None:
    with wave.open(str(Path(__file__).parents[2] / "examples/data/speech.wav")) as file:
        speech = np.frombuffer(file.readframes(file.getnframes()), "<i2")
    compare_resampling(speech, 48000, 16000, 5)
    compare_resampling(speech, 44100, 16000, 5)
    compare_resampling(speech, 8000, 16000, None)
    compare_resampling(speech, 16000, 48000, None)
    compare_micro_frontend(speech)
    frontend = partial(quern.MicroFrontend, "microwakeword")
    compare_hour_with_minute("Microfrontend", frontend(), frontend(), speech[:16000])
    resampler = partial(quern.Resampler, 44100, 16000)
    second = quern.resample(speech[:16000] / np.float32(32768), 16000, 44100)
    compare_hour_with_minute("Resampling 44.1 to 16 kHz", resampler(), resampler(), second)


if __name__ == "__main__":
    main()
