"""Inputs for the comparisons."""

import math
import wave
from pathlib import Path

import numpy as np

from quern.typing import Array

RANDOM = np.random.default_rng(0)


def read_speech() -> Array:
    """7.1 s at 16 kHz, as int16."""
    with wave.open(str(Path(__file__).parents[2] / "examples/data/speech.wav")) as file:
        return np.frombuffer(file.readframes(file.getnframes()), "<i2")


def random_tensor(*shape: int) -> Array:
    """f32 from −1 to 1. It starts on a cache line, as a runtime's tensors do."""
    count = math.prod(shape)
    values = RANDOM.random(count + 16, np.float32) * 2 - 1
    return values[-values.ctypes.data % 64 // 4 :][:count].reshape(shape)
