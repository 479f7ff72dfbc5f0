"""Audio for the parity tests, and their checks."""

import itertools
import wave
from pathlib import Path

import numpy as np

with wave.open(str(Path(__file__).parents[2] / "examples/data/speech.wav")) as file:
    SPEECH = np.frombuffer(file.readframes(file.getnframes()), "<i2")
# Full scale, and clipped about half of the time.
NOISE = np.random.default_rng(0).normal(0, 40000, 32000).clip(-32768, 32767).astype(np.int16)


def floats(samples):
    return samples / np.float32(32768)


def streamed(stream, samples, sizes, axis=0):
    """Pushes chunks of each size in turn, flushes, and resets."""
    cuts = itertools.accumulate(itertools.cycle(sizes))
    chunks = np.split(samples, list(itertools.takewhile(lambda cut: cut < len(samples), cuts)))
    result = np.concatenate([*map(stream.process, chunks), stream.flush()], axis)
    stream.reset()
    return result


def assert_near_peak(actual, expected, tolerance):
    assert actual.shape == expected.shape
    assert np.abs(actual - expected).max() <= tolerance * np.abs(expected).max()
