"""The int8 layers that have no weights, at MobileNet's and ResNet's shapes, beside XNNPACK."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import quern
from litert_model import LiteRT, Model, Quantization
from quern.typing import Array
from xnnpack_timing import Pair, compare

X, B, Y = Quantization(0.023, -3), Quantization(0.031, 8), Quantization(0.047, 5)
OUTPUT: dict[str, Any] = {"output_scale": Y.scale, "output_zero_point": Y.zero_point}
INPUT: dict[str, Any] = {"input_scale": X.scale, "input_zero_point": X.zero_point}


def values(shape: tuple[int, ...]) -> Array:
    return np.random.default_rng(0).integers(-128, 128, shape, np.int8)


def into_one_output(call: Callable[..., Array], *inputs: Array) -> Callable[[], Array]:
    return partial(call, *inputs, out=call(*inputs))


def binary(kind: str, gate: bool, x: Array) -> Pair:
    other = x[:, :1, :1].copy() if gate else x[..., ::-1].copy()
    model = Model()
    y = model.operator(kind, [model.input(x, X), model.input(other, B)], x.shape, Y)
    layer = (quern.Int8Add if kind == "ADD" else quern.Int8Multiply)(
        a_scale=X.scale,
        a_zero_point=X.zero_point,
        b_scale=B.scale,
        b_zero_point=B.zero_point,
        **OUTPUT,
    )
    return into_one_output(layer, x, other), LiteRT(model, [y])


def mean(x: Array) -> Pair:
    model = Model()
    axes = model.constant(np.array([1, 2], np.int32))
    y = model.operator("MEAN", [model.input(x, X), axes], (1, x.shape[3]), Y)
    return into_one_output(quern.Int8GlobalAveragePool2d(**INPUT, **OUTPUT), x), LiteRT(model, [y])


def max_pool(x: Array) -> Pair:
    call = into_one_output(quern.Int8MaxPool2d(3, 2, "same"), x)
    model = Model()
    window = {"filterHeight": 3, "filterWidth": 3, "strideH": 2, "strideW": 2}
    y = model.operator(
        "MAX_POOL_2D", [model.input(x, X)], call().shape, X, padding="SAME", **window
    )
    return call, LiteRT(model, [y])


def table(x: Array) -> Pair:
    model = Model()
    y = model.operator("TANH", [model.input(x, X)], x.shape, Quantization(1 / 128, 0))
    layer = quern.Int8Table.from_function(
        np.tanh, **INPUT, output_scale=1 / 128, output_zero_point=0
    )
    return into_one_output(layer, x), LiteRT(model, [y])


def quantize(x: Array) -> Pair:
    floats = quern.dequantize(x, *X)
    model = Model()
    y = model.operator("QUANTIZE", [model.input(floats)], x.shape, Y)
    call = partial(quern.quantize, scale=Y.scale, zero_point=Y.zero_point)
    return into_one_output(call, floats), LiteRT(model, [y])


def dequantize(x: Array) -> Pair:
    model = Model()
    y = model.operator("DEQUANTIZE", [model.input(x, X)], x.shape)
    call = partial(quern.dequantize, scale=X.scale, zero_point=X.zero_point)
    return into_one_output(call, x), LiteRT(model, [y])


CASES: list[tuple[str, Callable[[Array], Pair], int, int]] = [
    ("add", partial(binary, "ADD", False), 56, 24),
    ("multiply", partial(binary, "MUL", False), 28, 120),
    ("multiply by a gate", partial(binary, "MUL", True), 28, 120),
    ("global average", mean, 7, 1280),
    ("global average", mean, 28, 120),
    ("3×3 max pooling", max_pool, 112, 64),
    ("table", table, 56, 72),
    ("quantise", quantize, 224, 3),
    ("dequantise", dequantize, 56, 24),
]

if __name__ == "__main__":
    for name, make, side, channels in CASES:
        pairs = make(values((1, side, side, channels))), make(values((1, 2, 2, 1)))
        compare(f"int8 {name}, {side}×{side}×{channels}", *pairs, 0, 1)
