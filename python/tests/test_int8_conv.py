"""How Int8Conv2d and Int8FullyConnected take their arguments."""

from functools import partial

import numpy as np
import pytest
from arrays import INPUT_FORMS, check_forms
from operators import INT8_LAYER, levels

import quern

IMAGES, ROWS = levels(2, 7, 8, 6), levels(5, 6)
KERNEL, MATRIX = levels(4, 6, 3, 3), levels(4, 6)


def conv(weight=KERNEL, bias=None, **options):
    return quern.Int8Conv2d(weight, bias, **INT8_LAYER | options)


def dense(weight=MATRIX, bias=None, **options):
    return quern.Int8FullyConnected(weight, bias, **INT8_LAYER | options)


both = pytest.mark.parametrize(
    ("make", "weight", "x"), [(conv, KERNEL, IMAGES), (dense, MATRIX, ROWS)], ids=["conv", "dense"]
)
same = partial(np.testing.assert_array_equal, strict=True)


@both
def test_any_form_of_any_array(make, weight, x):
    check_forms(make(), x)
    bias, scale = np.int32([-9000, 0, 50, 7000]), np.float32([0.01, 0.02, 0.03, 0.04])
    expected = make(weight, bias, weight_scale=scale)(x)
    for form in INPUT_FORMS:
        same(make(form(weight), form(bias), weight_scale=form(scale))(x), expected)
    for other in bias.tolist(), bias.astype(np.int64), bias.astype(np.int16), bias[:, None]:
        same(make(weight, other, weight_scale=scale.reshape(4, 1, 1, 1))(x), expected)


@both
def test_defaults(make, weight, x):
    explicit = {"weight_scale": [INT8_LAYER["weight_scale"]] * 4, "clamp": (-128, 127)}
    same(make(weight, [0] * 4, rounding="float", **explicit)(x), make()(x))
    for clamp in (0, None), (None, 5), (-3, -3):
        same(make(clamp=clamp)(x), make()(x).clip(*clamp))
    same(make(clamp=None)(x), make()(x))


@both
def test_leading_axes_are_a_batch(make, weight, x):
    op = make()
    same(op(x[1]), op(x)[1])
    same(op(np.stack([x, x[::-1]]))[1], op(x)[::-1])
    same(op(x[:0]), op(x)[:0])


@both
def test_the_arrays_are_copied(make, weight, x):
    arrays = weight.copy(), np.int32([1, 2000, 3, 4]), np.float32([0.01] * 4)
    first, second = (make(*arrays[:2], weight_scale=arrays[2]) for _ in range(2))
    expected = first(x)
    for array in arrays:
        array[...] = 1
    same(second(x), expected)


def test_threads_change_no_bit():
    x = levels(2, 20, 21, 64)
    for op in (
        conv(levels(64, 64, 3, 3), padding=1, output_scale=2),
        conv(levels(64, 1, 3, 3), groups=64),
        dense(levels(200, 64)),
    ):
        same(op(x, threads=3), op(x))


def test_out_may_be_the_input():
    for op in conv(levels(6, 6, 3, 3), padding="same"), dense(levels(6, 6)):
        x = IMAGES.copy()
        same(op(x, out=x), op(IMAGES))


def test_padding_holds_the_zero_point():
    op = conv(padding="same", stride=2)
    for height, width, top, left in (7, 8, 1, 0), (6, 5, 0, 1), (7, 8, 1, 0):
        x = IMAGES[:, :height, :width]
        widths = (0, 0), (top, 1), (left, 1), (0, 0)
        padded = np.pad(x, widths, constant_values=INT8_LAYER["input_zero_point"])
        same(op(x), conv(stride=2)(padded))


@both
@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"input_scale": 0}, ValueError, "input_scale must be above 0 and finite, not 0"),
        ({"output_scale": -1}, ValueError, "output_scale must be above 0"),
        ({"weight_scale": [1, 1, np.nan, 1]}, ValueError, "weight_scale must be above 0.*nan"),
        ({"weight_scale": [1, 1]}, ValueError, r"weight_scale must be one number or 4.*\(2,\)"),
        ({"input_scale": 1e30, "output_scale": 1e-30}, ValueError, "weight_scale / output_scale"),
        ({"input_zero_point": 128}, ValueError, "input_zero_point must be from -128 to 127"),
        ({"output_zero_point": 0.5}, ValueError, "output_zero_point must be a whole number"),
        ({"clamp": (0, 255)}, ValueError, "clamp's max must be from -128 to 127"),
        ({"clamp": (5, 4)}, ValueError, "clamp must be .* min at most max"),
        ({"rounding": "nearest"}, ValueError, "rounding must be 'float' or 'fixed'"),
        ({"bias": np.ones(4, np.float32)}, TypeError, "bias must be integers, not float32"),
        ({"bias": [0, 0, 0, 2**31]}, ValueError, "bias must be from -2147483648 to 2147483647"),
        ({"bias": [1, 2, 3]}, ValueError, r"bias must be of shape \(4,\)"),
        ({"bias": np.ones((2, 2), int)}, ValueError, "bias must be 1-D"),
    ],
)
def test_a_bad_option_is_named(make, weight, x, options, error, message):
    with pytest.raises(error, match=message):
        make(**options)


@both
def test_bad_arrays_are_named_and_leave_out_alone(make, weight, x):
    with pytest.raises(TypeError, match="weight must be int8, not float32: pass quern.quantize"):
        make(weight.astype(np.float32))
    with pytest.raises(ValueError, match="weight must be of at most 65536 values for each output"):
        make(np.zeros((1, 65537, 1, 1)[: weight.ndim], np.int8))
    out = np.ones_like(make()(x))
    with pytest.raises(TypeError, match="x must be int8, not uint8"):
        make()(x.view(np.uint8), out=out)
    with pytest.raises(ValueError, match="x must be of 6 channels"):
        make()(x[..., :5], out=out)
    assert (out == 1).all()


def test_the_deepest_sum_is_exact():
    weight, x = np.full((1, 65536), -128, np.int8), np.full(65536, -128, np.int8)
    scales = {"input_scale": 1, "weight_scale": 1, "output_scale": 1, "output_zero_point": 0}
    layer = dense(weight, [3 - 255 * 128 * 65536], input_zero_point=127, **scales)
    assert layer(x).tolist() == [3]


def test_bad_geometry_is_refused():
    with pytest.raises(ValueError, match="groups must be a divisor of the 4 outputs"):
        conv(groups=3)
    with pytest.raises(ValueError, match="input"):
        conv()(IMAGES[:, :2])
