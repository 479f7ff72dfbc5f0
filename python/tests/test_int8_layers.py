"""The int8 layers that have no weights, beside LiteRT and TFLM."""

import numpy as np
import pytest
from arrays import check_forms
from numpy.testing import assert_array_equal

import quern
from litert_model import LiteRT, Model, Quantization, run_tflm

EVERY = np.arange(-128, 128).astype(np.int8)
BINARY = {"ADD": quern.Int8Add, "MUL": quern.Int8Multiply}
seeded = pytest.mark.parametrize("seed", range(12))
rounded = pytest.mark.parametrize("rounding", ["float", "fixed"])


def values(seed, *shape):
    return np.random.default_rng(seed).integers(-128, 128, shape, np.int8)


def quantizations(seed, count):
    """Round scales make ties."""
    rng = np.random.default_rng(seed)
    scales = rng.integers(1, 13, count) / 100 if seed % 3 else rng.uniform(0.01, 0.12, count)
    return [Quantization(float(np.float32(s)), int(rng.integers(-60, 60))) for s in scales]


def keywords(**tensors):
    return {
        f"{name}_{field}": value
        for name, quantization in tensors.items()
        for field, value in zip(("scale", "zero_point"), quantization, strict=True)
    }


def peer(model, y, rounding):
    return LiteRT(model, [y]).output() if rounding == "float" else run_tflm(model, y)


def binary_model(kind, a, b, qa, qb, qy, **options):
    model = Model()
    shape = np.broadcast_shapes(a.shape, b.shape)
    return model, model.operator(
        kind, [model.input(a, qa), model.input(b, qb)], shape, qy, **options
    )


@seeded
@rounded
@pytest.mark.parametrize("kind", BINARY)
def test_every_pair_of_operands(kind, rounding, seed):
    a, b = np.meshgrid(EVERY, EVERY)
    qa, qb, qy = quantizations(seed, 3)
    model, y = binary_model(
        kind, a, b, qa, qb, qy, fusedActivationFunction=["NONE", "RELU"][seed % 2]
    )
    clamp = (qy.zero_point if seed % 2 else None, None)
    layer = BINARY[kind](**keywords(a=qa, b=qb, output=qy), clamp=clamp, rounding=rounding)
    assert_array_equal(layer(a, b), peer(model, y, rounding), strict=True)


@pytest.mark.parametrize("scale", [2**-10, 0.0009, 1e-12, 255.9, 256, 3000])
def test_a_sum_at_the_ends_of_xnnpacks_range(scale):
    a, b = np.meshgrid(EVERY, EVERY)
    qa, qb, qy = Quantization(scale, 3), Quantization(0.5, -7), Quantization(1, 5)
    model, y = binary_model("ADD", a, b, qa, qb, qy)
    expected = peer(model, y, "float" if 2**-10 <= scale < 256 else "fixed")
    assert_array_equal(quern.Int8Add(**keywords(a=qa, b=qb, output=qy))(a, b), expected)


@rounded
@pytest.mark.parametrize("kind", BINARY)
@pytest.mark.parametrize("shape", [(2, 1, 1, 24), (24,), (1,), (2, 5, 7, 1), (2, 1, 7, 24)])
def test_either_operand_may_repeat(shape, kind, rounding):
    qa, qb, qy = quantizations(1, 3)
    layer = BINARY[kind](**keywords(a=qa, b=qb, output=qy), rounding=rounding)
    whole, part = values(0, 2, 5, 7, 24), values(1, *shape)
    for a, b in (whole, part), (part, whole):
        assert_array_equal(layer(a, b), peer(*binary_model(kind, a, b, qa, qb, qy), rounding))


def test_the_shapes_of_operands():
    add = quern.Int8Add(**keywords(a=(1, 0), b=(1, 0), output=(1, 0)))
    x = values(0, 3, 4, 5) // 2
    for other in np.int8(7), x[:1, :1, :1][None], x[:, :1, :1], x[0]:
        assert_array_equal(add(x, other), x + other, strict=True)
    assert add(x[:0], x[0]).shape == (0, 4, 5)
    for a, b in (x, x[0, :, :1]), (x[:, :1], x[:1]), (x[0, 0, 0], x[1, 1, 1]):
        assert_array_equal(add(a, b), a + b, strict=True)
    with pytest.raises(ValueError, match=r"shapes that broadcast.*\(3, 4, 5\) and"):
        add(x, x[:2])


@pytest.mark.parametrize("part", [..., 0, 1, np.s_[:1]])
def test_a_sum_in_place(part):
    add = quern.Int8Add(**keywords(a=(1, 0), b=(1, 0), output=(1, 0)))
    x = values(0, 3, 5000) // 2
    expected = x + x[part]
    assert_array_equal(add(x, x[part], out=x), expected)


@seeded
@rounded
@pytest.mark.parametrize("sides", [(7, 7), (2, 3), (1, 1), (10, 14)])
def test_the_global_average_is_litert_s_mean(sides, rounding, seed):
    qx, qy = quantizations(seed, 2)
    qy = qx if seed % 4 == 0 else qy
    x = values(seed, 2, *sides, 300) // 3 + values(seed + 1, 300) // 2
    model = Model()
    y = model.operator("MEAN", [model.input(x, qx), model.constant(np.int32([1, 2]))], (2, 300), qy)
    layer = quern.Int8GlobalAveragePool2d(**keywords(input=qx, output=qy), rounding=rounding)
    assert_array_equal(layer(x), peer(model, y, rounding), strict=True)


def pooling_model(kind, x, q, shape, kernel, stride, padding):
    model = Model()
    x = model.input(x, q)
    if isinstance(padding, int):
        x, padding = model.pad(x, padding), "valid"
    window = {"filterHeight": kernel[0], "filterWidth": kernel[1], "padding": padding.upper()}
    return model, model.operator(kind, [x], shape, q, strideH=stride, strideW=stride, **window)


@pytest.mark.parametrize(
    "window", [((2, 2), 2, "valid"), ((3, 3), 2, "same"), ((2, 5), 1, "same"), ((3, 2), 1, 1)]
)
def test_windows(window):
    x, q = values(0, 2, 9, 12, 37), Quantization(0.1, -9)
    for rounding in "float", "fixed":
        options = {"count_padding": window[2] == 1, "rounding": rounding}
        mean = quern.Int8AveragePool2d(*window, **keywords(input=q, output=q), **options)(x)
        model, y = pooling_model("AVERAGE_POOL_2D", x, q, mean.shape, *window)
        # XNNPACK has no int8 average pooling, so this is what LiteRT runs by default.
        assert_array_equal(mean, LiteRT(model, [y], "optimised").output())
        assert_array_equal(mean, run_tflm(model, y))
    most = quern.Int8MaxPool2d(*window)(x)
    model, y = pooling_model("MAX_POOL_2D", x, Quantization(0.1, -128), most.shape, *window)
    assert_array_equal(most, LiteRT(model, [y]).output())


@seeded
@rounded
def test_quantize_near_every_tie_and_dequantize(rounding, seed):
    (q,) = quantizations(seed, 1)
    ties = np.float32((np.arange(-200, 200) + 0.5) * q.scale)
    x = (ties.view(np.int32) + np.arange(-3, 4, dtype=np.int32)[:, None]).view(np.float32)
    model = Model()
    y = model.operator("QUANTIZE", [model.input(x)], x.shape, q)
    assert_array_equal(quern.quantize(x, *q, rounding=rounding), peer(model, y, rounding))
    model = Model()
    y = model.operator("DEQUANTIZE", [model.input(EVERY, q)], EVERY.shape)
    assert_array_equal(quern.dequantize(EVERY, *q), peer(model, y, rounding), strict=True)


@pytest.mark.parametrize("count", [1, 4, 10, 1000])
@pytest.mark.parametrize("scale", [0.01, 0.1, 1])
def test_softmax_is_within_its_bound(scale, count):
    x = values(count, 100, count)
    ours = quern.Int8Softmax(input_scale=scale, input_zero_point=9)(x).astype(int)
    powers = np.exp(scale * x.astype(float))
    exact = np.minimum(256 * powers / powers.sum(-1, keepdims=True) - 128, 127)
    assert abs(ours - exact).max() <= 0.7
    model = Model()
    tensor = model.input(x, Quantization(scale, 9))
    y = model.operator("SOFTMAX", [tensor], x.shape, Quantization(1 / 256, -128), beta=1.0)
    for theirs in LiteRT(model, [y], "optimised").output(), run_tflm(model, y):
        assert abs(ours - theirs).max() <= 1


@pytest.mark.parametrize(
    ("kind", "function", "qy"),
    [("TANH", np.tanh, (1 / 128, 0)), ("LOGISTIC", quern.sigmoid, (1 / 256, -128))],
)
def test_a_table_from_a_function(kind, function, qy):
    qx = Quantization(0.043, -11)
    model = Model()
    y = model.operator(kind, [model.input(EVERY, qx)], EVERY.shape, Quantization(*qy))
    table = quern.Int8Table.from_function(function, **keywords(input=qx, output=qy))
    assert_array_equal(table(EVERY), LiteRT(model, [y]).output(), strict=True)


def test_a_table_from_its_entries():
    table, x = values(0, 256), values(1, 3, 70001)
    assert_array_equal(quern.Int8Table(table)(x, threads=2), table[x.astype(int) + 128])


def test_timm_preprocessing_writes_int8():
    photo = values(0, 50, 60, 3).view(np.uint8)
    floats = quern.timm_preprocess(photo, 32, 0.875, layout="nhwc")
    stored = quern.timm_preprocess(
        photo, 32, 0.875, layout="nhwc", dtype="int8", scale=0.015, zero_point=-14
    )
    expected = np.clip(np.rint(floats / np.float32(0.015)) - 14, -128, 127).astype(np.int8)
    assert_array_equal(stored, expected, strict=True)


SCALES = keywords(input=(0.1, 3), output=(0.07, -2))
PAIR = keywords(a=(0.1, 3), b=(0.2, 0), output=(0.3, -2))


@pytest.mark.parametrize(
    "call",
    [
        lambda x, **out: quern.Int8Add(**PAIR)(x, x, **out),
        quern.Int8MaxPool2d(2),
        quern.Int8AveragePool2d(2, **SCALES),
        quern.Int8GlobalAveragePool2d(**SCALES),
        quern.Int8Softmax(input_scale=0.02),
        quern.Int8Table(EVERY[::-1]),
        lambda x, **out: quern.dequantize(x, 0.1, 3, **out),
        lambda x, **out: quern.quantize(quern.dequantize(x, 0.1), 0.3, 3, **out),
    ],
)
def test_every_form_of_array(call):
    check_forms(call, values(0, 2, 4, 6, 5))
    assert call(values(0, 0, 4, 6, 5)).size == 0
    with pytest.raises(TypeError, match="int8"):
        call(np.zeros((4, 6, 5), np.uint8))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: quern.Int8Add(**PAIR | {"output_scale": 1e-6}), "output_scale is too small"),
        (lambda: quern.Int8AveragePool2d(2, **SCALES | {"input_scale": 1e4}), "too small"),
        (lambda: quern.Int8GlobalAveragePool2d(**SCALES | {"input_scale": 1e4}), "too small"),
        (lambda: quern.Int8AveragePool2d(4096, **SCALES), "beyond the stated limit"),
        (lambda: quern.Int8MaxPool2d(2, clamp=(3, 2)), "clamp"),
        (lambda: quern.quantize(np.float32([1]), 0), "scale must be above 0"),
        (lambda: quern.dequantize(EVERY, 1, 128), "zero_point"),
        (lambda: quern.Int8Table(EVERY[1:]), r"table must be of shape \(256,\)"),
        (lambda: quern.Int8Table.from_function(np.sum, **SCALES), "function's result"),
    ],
)
def test_bad_options(make, message):
    with pytest.raises(ValueError, match=message):
        make()
