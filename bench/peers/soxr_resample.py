"""The resampler's high quality against soxr's HQ, which has the same bands."""

from functools import partial

import numpy as np
import soxr

import quern
from compare import report, require_same, time_in_turns
from quern.typing import Array
from samples import read_speech

PEER = "soxr HQ"
TARGET = 1.3
RATES = [
    (48000, 16000),
    (44100, 16000),
    (22050, 16000),
    (8000, 16000),
    (16000, 48000),
    (44100, 48000),
    (48000, 44100),
    (44100, 22050),
    (32000, 44100),
    (96000, 44100),
]


def speech_at(rate: int) -> Array:
    """With nothing in the transition band, where the two filters differ."""
    narrow = quern.resample(read_speech(), 16000, 6000, quality="high")
    return quern.resample(narrow, 6000, rate, quality="high")


def check_same(ours: Array, theirs: Array) -> None:
    inner = slice(1000, len(theirs) - 1000)
    require_same(ours[inner], theirs[inner], 1e-5)


def name(kind: str, input_rate: int, output_rate: int) -> str:
    return f"Resampling {kind}, {input_rate / 1e3:g} to {output_rate / 1e3:g} kHz"


def compare_clip(kind: str, input_rate: int, output_rate: int, target: float | None) -> None:
    """soxr's call designs its filter each time. Its stream does not, and the faster one counts."""
    channels = 2 if kind == "stereo" else 1
    clip = speech_at(input_rate)
    clip = np.stack([clip, clip[::-1]], axis=1) if channels == 2 else clip
    ours = partial(quern.resample, clip, input_rate, output_rate, quality="high", axis=0)
    at_once = partial(soxr.resample, clip, input_rate, output_rate, "HQ")
    stream = soxr.ResampleStream(input_rate, output_rate, channels, quality="HQ")
    check_same(ours(), at_once())
    our_time, *their_times = time_in_turns([ours, at_once, partial(stream.resample_chunk, clip)])
    report(name(kind, input_rate, output_rate), PEER, our_time, min(their_times), target)


def compare_chunks(input_rate: int, output_rate: int) -> None:
    clip = speech_at(input_rate)
    chunks = np.split(clip, range(input_rate // 100, len(clip), input_rate // 100))
    ours = quern.Resampler(input_rate, output_rate, quality="high")
    theirs = soxr.ResampleStream(input_rate, output_rate, 1, quality="HQ")

    def our_chunks() -> list[Array]:
        return [ours.process(chunk) for chunk in chunks]

    def their_chunks() -> list[Array]:
        return [theirs.resample_chunk(chunk) for chunk in chunks]

    check_same(np.concatenate(our_chunks()), np.concatenate(their_chunks()))
    our_time, their_time = time_in_turns([our_chunks, their_chunks])
    report(name("10 ms chunks", input_rate, output_rate), PEER, our_time, their_time, None)


def main() -> None:
    for rates in RATES:
        compare_clip("mono", *rates, TARGET)
    compare_clip("stereo", 48000, 16000, TARGET)
    compare_clip("stereo", 44100, 48000, TARGET)
    compare_clip("from an odd rate", 44101, 16000, None)  # Too long a period for the FFT.
    compare_chunks(48000, 16000)
    compare_chunks(44100, 16000)


if __name__ == "__main__":
    main()
