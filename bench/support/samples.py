"""The sample clip, for the comparisons."""

import wave
from pathlib import Path

import numpy as np

from quern.typing import Array


def read_speech() -> Array:
    """7.1 s at 16 kHz, as int16."""
    with wave.open(str(Path(__file__).parents[2] / "examples/data/speech.wav")) as file:
        return np.frombuffer(file.readframes(file.getnframes()), "<i2")
