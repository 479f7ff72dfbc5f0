"""int8 convolution and fully connected layers, bit for bit beside the runtimes that they match."""

import math
from dataclasses import replace

import numpy as np
import pytest

from int8_layer import Layer, OnnxRuntime, random_layer
from litert_model import LiteRT, Quantization, run_tflm

# The input's shape, the weight's, and the window.
SHAPES = {
    "3x3": ((2, 9, 10, 19), (21, 19, 3, 3), {}),
    "3x3, wide": ((1, 15, 14, 64), (72, 64, 3, 3), {}),
    "3x3, deep": ((1, 7, 7, 512), (24, 512, 3, 3), {"padding": "valid"}),
    "stem": ((1, 20, 23, 3), (32, 3, 3, 3), {"stride": 2}),
    "7x7": ((1, 17, 16, 3), (9, 3, 7, 7), {"stride": 2, "padding": 3}),
    "dilated": ((1, 11, 12, 5), (17, 5, 2, 3), {"dilation": 2, "padding": 2}),
    "groups": ((2, 6, 7, 12), (18, 4, 3, 3), {}),
    "1x1": ((1, 13, 11, 24), (145, 24, 1, 1), {}),
    "1x1, strided": ((2, 9, 8, 33), (7, 33, 1, 1), {"stride": 2}),
    "depthwise": ((2, 9, 14, 43), (43, 1, 3, 3), {}),
    "depthwise, strided": ((1, 14, 15, 96), (96, 1, 3, 3), {"stride": 2, "padding": 1}),
    "depthwise 5x5, dilated": ((1, 12, 13, 20), (20, 1, 5, 5), {"dilation": 2, "padding": 2}),
    "depthwise, multiplied": ((1, 8, 9, 7), (21, 1, 3, 3), {"stride": 2}),
    "one row": ((1, 1280), (1000, 1280), {}),
    "rows": ((37, 101), (53, 101), {}),
}


def with_ties(layer):
    """Every ratio of scales is 1/2, 1/4 or 1/8, and small sums keep the outputs in range."""
    random = np.random.default_rng(1)
    depth = layer.weight[0].size
    signs = np.sign(layer.weight) * (random.random(layer.weight.shape) < 40 / depth)
    return replace(
        layer,
        x=layer.x // 8,
        weight=signs.astype(np.int8),
        bias=layer.bias % 50,
        weight_scale=np.float32(0.5 ** random.integers(1, 4, len(signs))),
        input=Quantization(0.25, 1),
        output=Quantization(0.25, -2),
    )


def with_extremes(layer):
    """Only −128 and 127, whose products saturate 16-bit sums, and the farthest zero point."""
    x, weight = (np.where(a < 0, -128, 127).astype(np.int8) for a in (layer.x, layer.weight))
    output = Quantization(layer.output.scale * 4, 0)
    return replace(
        layer, x=x, weight=weight, input=(layer.input._replace(zero_point=-128)), output=output
    )


def with_one_scale(layer):
    return replace(layer, weight_scale=layer.weight_scale[0])


@pytest.fixture(params=[replace, with_ties, with_extremes, with_one_scale])
def data(request):
    return request.param


@pytest.fixture(params=SHAPES)
def layer(request, data):
    shape, weights, window = SHAPES[request.param]
    return data(random_layer(np.random.default_rng(sum(weights)), shape, weights, **window))


def assert_same_bits(ours, theirs):
    np.testing.assert_array_equal(ours, theirs, strict=True)
    assert len(np.unique(theirs)) > 30, "saturated outputs would agree whatever the sums"


def run_litert(layer, kernels, activation="NONE"):
    model, output = layer.for_litert(activation)
    return LiteRT(model, [output], kernels).output()


def test_float_is_xnnpacks_and_onnx_runtimes(layer):
    y = layer.for_quern()(layer.x)
    assert_same_bits(y, run_litert(layer, "xnnpack"))
    assert_same_bits(y, OnnxRuntime(layer, "u8u8").output())


def test_fixed_is_tflms(layer):
    y = layer.for_quern(rounding="fixed")(layer.x)
    assert_same_bits(y, run_tflm(*layer.for_litert()))
    if layer.weight.ndim == 4:
        assert_same_bits(y, run_litert(layer, "reference"))


@pytest.mark.parametrize("name", ["3x3", "depthwise", "rows"])
def test_a_clamp_is_a_fused_relu6(name):
    layer = random_layer(np.random.default_rng(2), *SHAPES[name][:2])
    layer.weight_scale *= 0.1 / layer.output.scale
    layer.output = Quantization(0.1, -20)
    ours = {r: layer.for_quern(rounding=r, clamp=(-20, 40))(layer.x) for r in ("float", "fixed")}
    assert_same_bits(ours["float"], run_litert(layer, "xnnpack", "RELU6"))
    assert_same_bits(ours["fixed"], run_tflm(*layer.for_litert("RELU6")))
    assert (ours["float"].min(), ours["float"].max()) == (-20, 40)


def one_sum(kind, x, weight, bias, scale, input_zero_point=0):
    """A layer that computes bias + Σ (x − zero point)·weight in each of its 16 outputs."""
    shapes = {
        "fully connected": ((1, len(x)), (16, len(x))),
        "1x1": ((1, 1, 1, len(x)), (16, len(x), 1, 1)),
        "depthwise": ((1, 1, len(x), 16), (16, 1, 1, len(x))),
    }[kind]
    inputs = np.repeat(np.int8(x), math.prod(shapes[0]) // len(x)).reshape(shapes[0])
    weights = np.tile(np.int8(weight), 16).reshape(shapes[1])
    ends = Quantization(1, input_zero_point), Quantization(1, 0)
    biases, scales = np.full(16, bias, np.int32), np.full(16, scale, np.float32)
    return Layer(inputs, weights, biases, scales, *ends, padding="valid")


def result(layer, rounding):
    (value,) = np.unique(layer.for_quern(rounding=rounding)(layer.x))
    return value


every_kind = pytest.mark.parametrize("kind", ["fully connected", "1x1", "depthwise"])


@every_kind
@pytest.mark.parametrize("rounding", ["float", "fixed"])
def test_two_large_products_do_not_saturate(kind, rounding):
    """255·127·2 is 64770, which pmaddubsw makes 32767."""
    assert result(one_sum(kind, [127, 127], [127, 127], -64770 + 5, 1, -128), rounding) == 5
    assert result(one_sum(kind, [127, 127], [-128, -128], 65280 + 5, 1, -128), rounding) == 5


@every_kind
def test_fixed_rounds_twice(kind):
    """The scaled sum is 11.499."""
    layer = one_sum(kind, [0], [0], 7984, 1583594044 * 2.0**-40)
    assert (result(layer, "float"), result(layer, "fixed")) == (11, 12)
    assert (run_tflm(*layer.for_litert()) == 12).all()


@every_kind
def test_the_table_of_roundings(kind):
    layers = [one_sum(kind, [0], [0], bias, 0.25) for bias in (-6, -2, 1, 2, 5, 10)]
    assert [result(layer, "float") for layer in layers] == [-2, 0, 0, 0, 1, 2]
    assert [result(layer, "fixed") for layer in layers] == [-2, -1, 1, 1, 2, 3]


@pytest.mark.parametrize("scale", [0.51, 0.999, 1, 1.37, 3, 20.3])
def test_scales_from_a_half_upward(scale):
    layer = with_ties(random_layer(np.random.default_rng(3), (40, 2), (50, 2)))
    layer.weight_scale = np.float32(scale * np.linspace(1, 1.1, 50))
    layer.bias %= 3
    assert_same_bits(layer.for_quern()(layer.x), run_litert(layer, "xnnpack"))
    assert_same_bits(layer.for_quern(rounding="fixed")(layer.x), run_tflm(*layer.for_litert()))
