"""Convolutions and poolings against the onnx package's cases, and the rest of their options."""

import numpy as np
import pytest
from arrays import check_forms
from onnx_cases import node_cases, to_channels_first, to_channels_last
from test_nn import assert_near, convolve, uniform

import quern

NO_3D = {"*_3d*": "Quern has one or two spatial axes"}


def each(cases):
    return pytest.mark.parametrize("case", cases, ids=lambda case: case.name)


def in_2d(case, kernel):
    """The case's input and options, with a sequence as an image that is one pixel high."""
    x, attributes = to_channels_last(case.inputs[0]), case.attributes
    added = 4 - x.ndim
    stride = [1] * added + attributes.get("strides", [1] * len(kernel))
    dilation = [1] * added + attributes.get("dilations", [1] * len(kernel))
    x = x[:, None] if added else x
    pads = np.reshape(attributes.get("pads", [0, 0] * len(kernel)), (2, -1))
    padding = np.pad(pads, [(0, 0), (added, 0)]).ravel()
    if attributes.get("auto_pad") == "SAME_UPPER":
        padding = "same"
    elif attributes.get("auto_pad") == "SAME_LOWER":
        sides = np.array(x.shape[1:3])
        reach = (np.array([1] * added + list(kernel)) - 1) * dilation + 1
        total = np.maximum((-(-sides // stride) - 1) * stride + reach - sides, 0)
        padding = (*total - total // 2, *total // 2)
    return x, {"stride": stride, "padding": padding, "dilation": dilation}


def check(case, y, atol=0):
    case.check(to_channels_first(y[:, 0] if case.inputs[0].ndim == 3 else y), atol=atol)


@each(node_cases("Conv", count=6))
def test_convolution_matches_onnx(case):
    x, options = in_2d(case, case.inputs[1].shape[2:])
    check(case, quern.Conv2d(case.inputs[1], **options)(x))


@each(node_cases("ConvTranspose", count=10, left_out=NO_3D))
def test_transposed_convolution_matches_onnx(case):
    weight, attributes = case.inputs[1], case.attributes
    x, options = in_2d(case, weight.shape[2:])
    weight = weight[:, :, None] if weight.ndim == 3 else weight
    extra = attributes.get("output_padding", 0)
    if "output_shape" in attributes:
        unpadded = (np.array(x.shape[1:3]) - 1) * options["stride"] + weight.shape[2:]
        extra = attributes["output_shape"] - unpadded
    groups = attributes.get("group", 1)
    check(case, quern.ConvTranspose2d(weight, output_padding=extra, groups=groups, **options)(x))


def pool(function, case, **more):
    kernel = case.attributes["kernel_shape"]
    x, options = in_2d(case, kernel)
    ceil_mode = case.attributes.get("ceil_mode", 0)
    return function(x, [1, *kernel][-2:], ceil_mode=ceil_mode, **options, **more)


@each(node_cases("MaxPool", count=14, left_out=NO_3D | {"*uint8": "it is not f32"}))
def test_max_pooling_matches_onnx(case):
    check(case, pool(quern.max_pool2d, case))


@each(node_cases("AveragePool", count=18, left_out=NO_3D))
def test_average_pooling_matches_onnx(case):
    counts = case.attributes.get("count_include_pad", 0)
    check(case, pool(quern.average_pool2d, case, count_padding=counts))


@each(node_cases("GlobalAveragePool", count=2))
def test_global_average_pooling_matches_onnx(case):
    case.check(quern.global_average_pool2d(to_channels_last(case.inputs[0]))[..., None, None])


def test_an_average_counts_the_padding_by_default_but_nothing_beyond_it():
    x = np.float32([3, 6, 9, 12]).reshape(1, 4, 1)

    def means(**options):
        return quern.average_pool2d(x, (1, 3), 2, (0, 1), **options).ravel().tolist()

    assert means() == [3, 9]
    assert means(ceil_mode=True) == [3, 9, 6]
    assert means(ceil_mode=True, count_padding=False) == [4.5, 9, 12]


def test_an_average_takes_its_kernel_by_either_name():
    x = uniform(4, 6, 3)
    expected = x.reshape(2, 2, 3, 2, 3).mean((1, 3))
    assert_near(quern.average_pool2d(x, kernel=2), expected)
    assert_near(quern.average_pool2d(x, kernel_size=2), expected)
    for options in {}, {"kernel": 2, "kernel_size": 2}:
        with pytest.raises(TypeError, match="one of kernel and kernel_size"):
            quern.average_pool2d(x, **options)


@pytest.mark.parametrize("groups", [1, 2, 6])
def test_every_option_reaches_the_1d_convolution(groups):
    x, weight, bias = uniform(2, 40, 6), uniform(6, 6 // groups, 5), uniform(6)
    plain = convolve(x[:, None], weight[:, :, None], (1, 2), (0, 4, 0, 1), (1, 3), groups)[:, 0]
    residual = uniform(*plain.shape)
    options = {"activation": "leaky_relu", "activation_parameters": 0.5, "clamp": (None, 1)}
    conv = quern.Conv1d(
        weight, bias, (2,), (4, 1), dilation=3, groups=groups, residual_last=True, **options
    )
    expected = np.maximum(plain + bias, (plain + bias) / 2).clip(None, 1) + residual
    assert_near(conv(x, residual), expected)
    assert_near(conv(x[1], residual[1], threads=2), expected[1])
    assert conv(x[:0]).shape == (0, *expected.shape[1:])


@pytest.mark.parametrize("padding", ["same", "valid", 2])
def test_1d_padding_is_as_in_2d(padding):
    weight = uniform(3, 2, 4)
    conv = quern.Conv1d(weight, stride=3, padding=padding)
    flat = quern.Conv2d(weight[:, :, None], None, 3, (0, 2) if padding == 2 else padding)
    for length in 9, 10, 11, 9:
        assert_near(conv(uniform(length, 2)), flat(uniform(length, 2)[None])[0])


def test_a_transposed_convolution_is_the_adjoint_of_the_plain_one():
    x, weight = uniform(2, 10, 11, 4), uniform(6, 2, 3, 4)
    options = {"stride": (2, 3), "padding": (1, 2), "dilation": (2, 1), "groups": 2}
    y = convolve(x, weight, **options | {"padding": (1, 2, 1, 2)})
    z = uniform(*y.shape)
    back = quern.ConvTranspose2d(weight, output_padding=(1, 2), **options)(z)
    assert np.sum(back * x, dtype=float) == pytest.approx(np.sum(y * z), abs=1e-4)


def test_a_transposed_convolution_has_the_epilogue():
    x, weight, bias = uniform(3, 4, 2), uniform(2, 5, 2, 2), uniform(5)
    plain = np.einsum("hwc,coyx->hywxo", x.astype(float), weight).reshape(6, 8, 5) + bias
    residual = uniform(6, 8, 5)
    layer = quern.ConvTranspose2d(weight, bias, 2, activation="tanh", clamp=(0, None))
    assert_near(layer(x, residual), np.tanh(plain + residual).clip(0))


@pytest.mark.parametrize("kernel", [1, 2, 3, 4, 5])
def test_same_padding_multiplies_the_sides_by_the_stride(kernel):
    x, weight = uniform(3, 4, 2), uniform(2, 1, kernel, kernel)
    whole = np.pad(quern.ConvTranspose2d(weight, stride=(2, 3))(x), [(0, 2), (0, 2), (0, 0)])
    top, left = max(kernel - 2, 0) // 2, max(kernel - 3, 0) // 2
    same = quern.ConvTranspose2d(weight, stride=(2, 3), padding="same")(x)
    assert_near(same, whole[top : top + 6, left : left + 12])


LAYERS = {
    "Conv1d": quern.Conv1d(uniform(4, 3, 2), padding=1),
    "ConvTranspose2d": quern.ConvTranspose2d(uniform(3, 4, 3, 2), stride=2),
    "average_pool2d": lambda x, **out: quern.average_pool2d(x, 3, 2, 1, ceil_mode=True, **out),
}


@pytest.mark.parametrize("layer", LAYERS.values(), ids=LAYERS)
def test_any_strides(layer):
    x = uniform(2, 6, 5, 3)
    check_forms(layer, x)
    expected = layer(x)
    wide = np.full((*expected.shape[:-1], 9), 7, np.float32)
    channels = slice(2, 2 + expected.shape[-1])
    layer(np.concatenate([-x, x], -1)[..., 3:], out=wide[..., channels])
    np.testing.assert_array_equal(wide[..., channels], expected)
    assert (np.delete(wide, channels, -1) == 7).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: quern.Conv1d(uniform(2, 2, 1, 3)), "weight must be 3-D"),
        (lambda: quern.Conv1d(uniform(3, 2, 3), groups=2), "divisor of the 3 outputs"),
        (lambda: quern.Conv1d(uniform(3, 2, 3))(uniform(2, 9)), "2 channels on its last axis"),
        (lambda: quern.Conv1d(uniform(3, 2, 3))(uniform(2, 2)), "too small"),
        (lambda: quern.ConvTranspose2d(uniform(3, 2, 1, 1), groups=2), "divisor of the 3 inputs"),
        (lambda: quern.ConvTranspose2d(uniform(3, 2, 1, 1), None, 2, 0, 2), "output_padding"),
        (lambda: quern.average_pool2d(uniform(2, 2, 1), 3), "too small"),
    ],
)
def test_a_refusal_names_its_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()
