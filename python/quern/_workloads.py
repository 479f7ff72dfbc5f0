"""What `python -m quern bench` times: a usual case of each main kernel."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

import quern
from quern._peaks import Limit, aligned
from quern.typing import Array

# The operations or the bytes of one call, and the call.
Work = tuple[float, Callable[[], object]]

ROW = 4096
INT8_SCALES: dict[str, Any] = {
    "input_scale": 0.02,
    "input_zero_point": -3,
    "weight_scale": 0.001,
    "output_scale": 0.5,
    "output_zero_point": 5,
}


class Workload(NamedTuple):
    title: str
    family: str
    limit: Limit
    # Only one workload's arrays exist at a time.
    prepare: Callable[[], Work]


def _array(dtype: type[np.generic], *shape: int) -> Array:
    """Small random numbers. They repeat, because a board would take long to draw them all."""
    array = aligned(math.prod(shape) * np.dtype(dtype).itemsize).view(dtype)
    scale = 1 if dtype is np.float32 else 100
    values = np.random.default_rng(0).uniform(-scale, scale, 1 << 16).astype(dtype)
    for start in range(0, array.size, values.size):
        array[start : start + values.size] = values[: array.size - start]
    return array.reshape(shape)


_f32 = partial(_array, np.float32)
_i8 = partial(_array, np.int8)


def _call(function: Callable[..., Array], *arguments: object) -> Callable[[], object]:
    """With `out=`, so that no allocation is timed."""
    return partial(function, *arguments, out=function(*arguments))


def _f32_layer(outputs: int, inputs: int) -> tuple[Callable[..., Array], Array]:
    return quern.FullyConnected(_f32(outputs, inputs)), _f32(inputs)


def _int8_layer(outputs: int, inputs: int) -> tuple[Callable[..., Array], Array]:
    return quern.Int8FullyConnected(_i8(outputs, inputs), **INT8_SCALES), _i8(inputs)


def _q4_0_layer(outputs: int, inputs: int) -> tuple[Callable[..., Array], Array]:
    blocks = _i8(outputs, inputs // 32, 18).view(np.uint8)
    blocks[..., :2] = np.array([0.01], "<f2").view(np.uint8)
    layer = quern.QuantizedFullyConnected.from_blocks(blocks.reshape(outputs, -1), "q4_0")
    return layer, _f32(inputs)


Layer = Callable[[int, int], tuple[Callable[..., Array], Array]]


def _many_rows(make: Layer) -> Work:
    layer, row = make(512, 512)
    return 2 * 240 * 512 * 512, _call(layer, np.tile(row, (240, 1)))


def _one_row(make: Layer, weight_size: float, size: int) -> Work:
    outputs = int(size / weight_size / ROW)
    return outputs * ROW * weight_size, _call(*make(outputs, ROW))


def _convolution(algorithm: str, products: float) -> Work:
    layer = quern.Conv2d(_f32(64, 64, 3, 3), padding=1, algorithm=algorithm)
    return 2 * products * 56 * 56 * 64 * 64, _call(layer, _f32(56, 56, 64))


def _depthwise(is_int8: bool) -> Work:
    layer: Callable[..., Array] = (
        quern.Int8Conv2d(_i8(96, 1, 3, 3), padding=1, groups=96, **INT8_SCALES)
        if is_int8
        else quern.Conv2d(_f32(96, 1, 3, 3), padding=1, groups=96)
    )
    return 2 * 9 * 28 * 28 * 96, _call(layer, (_i8 if is_int8 else _f32)(28, 28, 96))


def _attention() -> Work:
    return 4 * 4 * 384 * 384 * 64, _call(quern.attention, *(_f32(4, 384, 64) for _ in "qkv"))


def _fft() -> Work:
    return 64 * 2.5 * 512 * math.log2(512), _call(quern.rfft, _f32(64, 512))


def _resample() -> Work:
    # Ten zero crossings on each side, three inputs apart.
    return 2 * 61 * 16000, _call(quern.resample, _f32(48000), 48000, 16000)


def _filter() -> Work:
    return 2 * 49 * 240 * 320, _call(quern.filter2d, _f32(240, 320), _f32(7, 7))


def _rows(function: Callable[..., Array], size: int) -> Work:
    x = _f32(size // (8 * ROW), ROW)
    return 2 * x.nbytes, _call(function, x)


def _resize(size: int) -> Work:
    image = _i8(size // (4 * 1920), 1920, 3).view(np.uint8)
    return 1.25 * image.nbytes, _call(quern.resize, image, (len(image) // 2, 960))


def workloads(size: int) -> list[Workload]:
    """Those that wait for memory go through about `size` bytes."""
    f32, int8, read, copy = Limit.F32, Limit.INT8, Limit.READ, Limit.COPY
    product, vector = "Fully connected, 240x512x512", "Fully connected, one row"
    table: list[tuple[str, str, Limit, Callable[[], Work]]] = [
        (product, "f32_matmul", f32, partial(_many_rows, _f32_layer)),
        ("3x3 convolution, 56x56x64", "f32_matmul", f32, partial(_convolution, "direct", 9)),
        (
            "The same by Winograd's F(4, 3)",
            "f32_winograd_product",
            f32,
            partial(_convolution, "winograd43", 36 / 16),
        ),
        ("3x3 depthwise, 28x28x96", "f32_dwconv", f32, partial(_depthwise, False)),
        ("Attention, 4 heads of 384x64", "f32_attention", f32, _attention),
        ("Real FFT, 64 frames of 512", "f32_rfft", f32, _fft),
        ("Resampling, 48 to 16 kHz", "f32_polyphase", f32, _resample),
        ("7x7 filter, 320x240", "f32_filter", f32, _filter),
        (product, "i8_matmul", int8, partial(_many_rows, _int8_layer)),
        (product, "q4_0_matmul", int8, partial(_many_rows, _q4_0_layer)),
        ("3x3 depthwise, 28x28x96", "i8_dwconv", int8, partial(_depthwise, True)),
        (vector, "f32_matmul", read, partial(_one_row, _f32_layer, 4, size)),
        (vector, "i8_matmul", read, partial(_one_row, _int8_layer, 1, size)),
        (vector, "q4_0_matmul", read, partial(_one_row, _q4_0_layer, 18 / 32, size)),
        ("Softmax", "f32_softmax", copy, partial(_rows, quern.softmax, size)),
        ("Layer norm", "f32_norm", copy, partial(_rows, quern.layer_norm, size)),
        ("tanh", "f32_vtanh", copy, partial(_rows, quern.tanh, size)),
        ("Bicubic resize to half, RGB", "u8_resize", copy, partial(_resize, size)),
    ]
    return [Workload(*row) for row in table]
