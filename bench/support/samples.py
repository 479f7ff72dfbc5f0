"""Inputs for the comparisons."""

import wave
from pathlib import Path

import numpy as np
from PIL import Image

from quern.typing import Array

RANDOM = np.random.default_rng(0)


def read_speech() -> Array:
    """7.1 s at 16 kHz, as int16."""
    with wave.open(str(Path(__file__).parents[2] / "examples/data/speech.wav")) as file:
        return np.frombuffer(file.readframes(file.getnframes()), "<i2")


def tiled_photo(width: int, height: int) -> Array:
    """RGB tiles of the sample photo, which keep its detail."""
    cat = Image.open(Path(__file__).parents[2] / "examples/data/cat.png").convert("RGB")
    tiles = np.tile(np.asarray(cat), (height // cat.height + 1, width // cat.width + 1, 1))
    return tiles[:height, :width].copy()


def on_cache_line(values: Array) -> Array:
    """A copy that starts on one, as a runtime's tensors do."""
    memory = np.empty(values.nbytes + 64, np.uint8)
    copy = memory[-memory.ctypes.data % 64 :][: values.nbytes].view(values.dtype)
    copy[:] = values.ravel()
    return copy.reshape(values.shape)


def random_tensor(*shape: int) -> Array:
    """f32 from −1 to 1."""
    return on_cache_line(RANDOM.random(shape, np.float32) * 2 - 1)
