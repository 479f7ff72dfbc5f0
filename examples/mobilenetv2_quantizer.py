"""Turns timm's f32 MobileNetV2 into int8 weights, int32 biases and the scale of every tensor.

Calibration takes no photo. Each batch norm recorded its channels' means and deviations over the
training set, and a tensor's range is the one that holds DEVIATIONS of them in every channel.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from classifier import BATCH_NORM_EPSILON, Weights, fold_batch_norm
from mobile_architectures import MOBILENET_V2
from quern.typing import Array

DEVIATIONS = 4
# No batch norm describes these: black and white under ImageNet's normalisation, and the logits.
PIXELS = (-0.485 / 0.229, (1 - 0.406) / 0.225)
LOGITS = (-6, 18)


class Quantization(NamedTuple):
    scale: float
    zero_point: int


@dataclass
class Layer:
    """A convolution, or the classifier. After ReLU6, the output's range is itself the clamp."""

    weight: Array
    bias: Array
    weight_scale: Array
    input: Quantization
    output: Quantization
    stride: int = 1


@dataclass
class Block:
    layers: list[Layer]
    # Of the layers' result plus the block's input, if the block has that shortcut.
    sum: Quantization | None = None


@dataclass
class Model:
    # The stem and the head are blocks too. The head's output is averaged for the classifier.
    blocks: list[Block]
    classifier: Layer


def spanning(low: float, high: float) -> Quantization:
    """The range is widened to hold 0, which padding needs to be exact."""
    low, high = min(low, 0), max(high, 0)
    scale = float(np.float32((high - low) / 255))
    return Quantization(scale, -128 - round(low / scale))


def calibrate(moments: Array, relu6: bool = False) -> Quantization:
    """From each channel's mean and variance."""
    mean, reach = moments[0], DEVIATIONS * np.sqrt(moments[1])
    low, high = (mean - reach).min(), (mean + reach).max()
    return spanning(0, min(high, 6)) if relu6 else spanning(low, high)


def output_moments(weights: Weights, norm: str) -> Array:
    variance = weights[f"{norm}.running_var"].astype(float)
    gain = weights[f"{norm}.weight"] ** 2 / (variance + BATCH_NORM_EPSILON)
    return np.stack([weights[f"{norm}.bias"], gain * variance])


def quantize_layer(
    weight: Array, bias: Array, input: Quantization, output: Quantization, stride: int = 1
) -> Layer:
    rows = weight.reshape(len(weight), -1).astype(float)
    # A channel that training switched off has almost no weight. Its bias must still fit an int32.
    least = np.maximum(np.abs(bias), output.scale) / input.scale / 2**24
    scale = np.maximum(np.abs(rows).max(axis=1) / 127, least).astype(np.float32)
    weight = np.rint(rows / scale[:, None]).astype(np.int8).reshape(weight.shape)
    bias = np.rint(bias.astype(float) / input.scale / scale).astype(np.int32)
    return Layer(weight, bias, scale, input, output, stride)


def quantize(weights: Weights) -> Model:
    blocks = []
    x, shortcut = spanning(*PIXELS), np.empty((2, 0))
    for described in MOBILENET_V2.blocks:
        block = Block([])
        for conv, activation, norm, stride in described.layers:
            moments = output_moments(weights, norm)
            y = calibrate(moments, relu6=activation == "relu6")
            block.layers.append(quantize_layer(*fold_batch_norm(weights, conv, norm), x, y, stride))
            x = y
        if described.has_shortcut:
            # The two are taken as independent, so their variances add.
            moments += shortcut
            x = block.sum = calibrate(moments)
        shortcut = moments
        blocks.append(block)
    last = weights["classifier.weight"], weights["classifier.bias"]
    return Model(blocks, quantize_layer(*last, x, spanning(*LOGITS)))
