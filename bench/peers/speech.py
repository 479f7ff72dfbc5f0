"""The microfrontend against pymicro-features."""

import micro_features_cpp as pymicro  # type: ignore[import-not-found, unused-ignore]
import numpy as np

import quern
from compare import report, time_in_turns
from quern.typing import Array
from samples import read_speech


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
    compare_micro_frontend(read_speech())


if __name__ == "__main__":
    main()
