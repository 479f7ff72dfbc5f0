"""An operator of each class, with every argument away from its default, and an input for it.

Run this file to store those that have no pickle in the present format. Stored ones never change.
"""

import pickle
from pathlib import Path

import ml_dtypes
import numpy as np
from signals import SPEECH, floats

import quern

STORE = Path(__file__).with_name("pickles")
CLIP = SPEECH[20000:20800]


def wave(*shape):
    return np.sin(np.arange(np.prod(shape)) ** 2).reshape(shape).astype(np.float32)


def levels(*shape):
    return (wave(*shape) * 127).astype(np.int8)


FRAMES = {"window_length": 24, "window": "hamming", "symmetric_window": True, "framing": "whisper"}
SAMPLES = {"pad_mode": "edge", "spectrum": "magnitude", "clip_length": 400, "i16_scale": 0.001}
MEL = {
    "sample_rate": 8000,
    "mel_count": 5,
    "min_frequency": 100,
    "max_frequency": -300,
    "mel_scale": "htk",
    "mel_norm": "peak",
    "remove_mean": True,
    "preemphasis": 0.5,
    "logarithm": "base10",
    "log_offset": 0.001,
    "log_floor": 0.002,
    "layout": "frame_by_mel",
}
MICRO = {
    "sample_rate": 8000,
    "window_ms": 20,
    "hop_ms": 15,
    "channels": 6,
    "min_frequency": 200,
    "max_frequency": 3500,
    "smoothing_bits": 8,
    "even_smoothing": 0.1,
    "odd_smoothing": 0.2,
    "min_signal_remaining": 0.3,
    "pcan": True,
    "pcan_strength": 0.8,
    "pcan_offset": 60,
    "pcan_gain_bits": 20,
    "log": True,
    "log_scale_shift": 7,
}
LAYER = {"activation": "tanh", "clamp": (-0.5, None)}
INT8_LAYER = {
    "input_scale": 0.05,
    "input_zero_point": -7,
    "weight_scale": 0.01,
    "output_scale": 0.5,
    "output_zero_point": 3,
}
# With a scale for each of four outputs.
INT8_OPTIONS = INT8_LAYER | {
    "bias": [900, -70, 5, -3000],
    "weight_scale": [0.04, 0.05, 0.03, 0.02],
    "clamp": (-30, 40),
    "rounding": "fixed",
}
INT8_RESCALE = {name: value for name, value in INT8_LAYER.items() if name != "weight_scale"}
INT8_MEAN = INT8_RESCALE | {"output_scale": 0.04, "clamp": (-30, 40), "rounding": "fixed"}
INT8_PAIR = {name.replace("input", "a"): value for name, value in INT8_MEAN.items()} | {
    "b_scale": 0.01,
    "b_zero_point": 9,
}
WINDOW = {"kernel_size": (3, 2), "stride": (2, 1), "padding": (1, 0, 1, 2), "dilation": (1, 2)}


def apply(name, op, x):
    """The input of an operator with two operands holds both."""
    return op(*x) if name in ("Int8Add", "Int8Multiply") else op(x)


def _layer(dtype):
    return lambda: quern.FullyConnected(wave(3, 5).astype(dtype), wave(3), **LAYER), wave(2, 5)


def _quantized(name):
    options = {"format": name, **LAYER}
    return lambda: quern.QuantizedFullyConnected(wave(3, 64) / 8, wave(3), **options), wave(2, 64)


def _from_blocks(name, size):
    """No byte is above 15, so the scales are small."""
    blocks = (8 + 7 * wave(2, size)).astype(np.uint8)
    return lambda: quern.QuantizedFullyConnected.from_blocks(blocks, name), wave(2, 256)


CASES = {
    "BasisStft": (lambda: quern.BasisStft(wave(4, 2, 6), 3), wave(1, 2, 20)),
    "Conv2d": (
        lambda: quern.Conv2d(
            wave(4, 1, 2, 3), wave(4), (2, 1), (0, 1, 2, 3), dilation=(1, 2), groups=2, **LAYER
        ),
        wave(5, 6, 2),
    ),
    "Conv2d-prelu": (
        lambda: quern.Conv2d(
            wave(3, 2, 1, 1), activation="prelu", activation_parameters=wave(3), residual_last=True
        ),
        wave(5, 6, 2),
    ),
    "Conv2d-same": (
        lambda: quern.Conv2d(
            wave(2, 2, 3, 3), padding="same", algorithm="winograd23", expected_shape=(5, 6)
        ),
        wave(5, 6, 2),
    ),
    "Conv1d": (
        lambda: quern.Conv1d(wave(4, 1, 3), wave(4), 2, (3, 1), dilation=2, groups=2, **LAYER),
        wave(9, 2),
    ),
    "ConvTranspose2d": (
        lambda: quern.ConvTranspose2d(
            wave(2, 2, 2, 3), wave(4), (2, 1), (0, 1, 2, 3), 1, dilation=(1, 2), groups=2, **LAYER
        ),
        wave(3, 4, 2),
    ),
    "FullyConnected": _layer(np.float32),
    "FullyConnected-float16": _layer(np.float16),
    "FullyConnected-bfloat16": _layer(ml_dtypes.bfloat16),
    "Int8Add": (lambda: quern.Int8Add(**INT8_PAIR), levels(2, 40)),
    "Int8AveragePool2d": (
        lambda: quern.Int8AveragePool2d(**WINDOW, **INT8_MEAN, count_padding=True),
        levels(5, 6, 2),
    ),
    "Int8Conv2d": (
        lambda: quern.Int8Conv2d(
            levels(4, 1, 2, 3),
            stride=(2, 1),
            padding="same",
            dilation=(1, 2),
            groups=2,
            **INT8_OPTIONS,
        ),
        levels(5, 6, 2),
    ),
    "Int8FullyConnected": (
        lambda: quern.Int8FullyConnected(levels(4, 5), **INT8_OPTIONS),
        levels(9, 5),
    ),
    "Int8GlobalAveragePool2d": (
        lambda: quern.Int8GlobalAveragePool2d(**INT8_MEAN),
        levels(2, 2, 30),
    ),
    "Int8MaxPool2d": (lambda: quern.Int8MaxPool2d(**WINDOW, clamp=(0, 120)), levels(5, 6, 2)),
    "Int8Multiply": (lambda: quern.Int8Multiply(**INT8_PAIR), levels(2, 40)),
    "Int8Softmax": (
        lambda: quern.Int8Softmax(**INT8_RESCALE | {"output_scale": 0.005}),
        levels(4, 9),
    ),
    "Int8Table": (lambda: quern.Int8Table(levels(256)), levels(40)),
    "Istft": (lambda: quern.Istft(32, 10, **FRAMES), wave(6, 34).view(np.complex64)),
    "LogMel": (lambda: quern.LogMel(fft_size=32, hop=50, **FRAMES, **SAMPLES, **MEL), CLIP),
    "LogMel-kaldi": (lambda: quern.LogMel("kaldi", mel_count=5, window=wave(200)), CLIP),
    "LstmCell": (
        lambda: quern.LstmCell(
            wave(12, 5), wave(12, 3), wave(12), peepholes=wave(9), gate_order="iofg"
        ),
        wave(2, 5),
    ),
    "Mfcc": (
        lambda: quern.Mfcc(clamp_range=30, coefficient_count=4, lifter=3, hop=200, mel_count=9),
        CLIP,
    ),
    "Mfcc-kaldi": (
        lambda: quern.Mfcc("kaldi", energy="windowed", energy_floor=1e7, htk_order=True),
        CLIP,
    ),
    "MicroFrontend": (lambda: quern.MicroFrontend("micro_speech", **MICRO), CLIP),
    "QuantizedFullyConnected": _quantized("int8"),
    "QuantizedFullyConnected-q8_0": _quantized("q8_0"),
    "QuantizedFullyConnected-q4_0": _quantized("q4_0"),
    "QuantizedFullyConnected-q4_k": _from_blocks("q4_k", 144),
    "QuantizedFullyConnected-q6_k": _from_blocks("q6_k", 210),
    "Resampler": (lambda: quern.Resampler(9, 2, zero_crossings=4, kaiser_beta=7), floats(CLIP)),
    "Stft": (lambda: quern.Stft(32, 50, **FRAMES, **SAMPLES), CLIP),
}

if __name__ == "__main__":
    folder = STORE / f"format{quern._pickling.FORMAT}"
    folder.mkdir(parents=True, exist_ok=True)
    for name, (make, x) in CASES.items():
        if not (folder / f"{name}.pickle").exists():
            (folder / f"{name}.pickle").write_bytes(pickle.dumps(make(), 4))
            np.savez(folder / f"{name}.npz", x=x, y=apply(name, make(), x))
