"""Convolution, fully connected, GEMM and pooling, against NumPy in double."""

import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import ml_dtypes
import numpy as np
import pytest
from arrays import INPUT_FORMS, OUTPUT_FORMS, DLPackBfloat16, check_forms, peak_memory
from numpy.lib.stride_tricks import sliding_window_view
from onnx_cases import node_cases

import quern

BOUNDS = {"direct": 5e-6, "winograd23": 5e-6, "winograd43": 3e-5, "winograd63": 6e-5}


def uniform(*shape):
    return np.random.default_rng(shape).uniform(-1, 1, shape).astype(np.float32)


def windows(x, kernel, stride, padding, dilation, fill):
    """[N, H', W', C, kernel height, kernel width]."""
    top, left, bottom, right = padding
    x = np.pad(
        x.astype(float), [(0, 0), (top, bottom), (left, right), (0, 0)], constant_values=fill
    )
    reach = [(k - 1) * d + 1 for k, d in zip(kernel, dilation, strict=True)]
    view = sliding_window_view(x, reach, (1, 2))
    return view[:, :: stride[0], :: stride[1], :, :: dilation[0], :: dilation[1]]


def convolve(x, weight, stride=(1, 1), padding=(0, 0, 0, 0), dilation=(1, 1), groups=1):
    view = windows(x, weight.shape[2:], stride, padding, dilation, 0)
    pairs = zip(np.split(view, groups, 3), np.split(weight, groups), strict=True)
    return np.concatenate([np.tensordot(v, w, ([3, 4, 5], [1, 2, 3])) for v, w in pairs], 3)


def assert_near(actual, expected, bound=5e-6):
    assert (actual.shape, actual.dtype) == (expected.shape, np.float32)
    assert np.abs(actual - expected).max() <= bound * np.abs(expected).max()


@pytest.mark.parametrize("algorithm", BOUNDS)
@pytest.mark.parametrize(
    ("channels", "outputs", "side"), [(3, 20, 31), (64, 40, 14), (512, 32, 12)]
)
def test_each_algorithm_keeps_its_bound(algorithm, channels, outputs, side):
    x, weight = uniform(2, side, side + 1, channels), uniform(outputs, channels, 3, 3)
    conv = quern.Conv2d(weight, padding=1, algorithm=algorithm)
    assert_near(conv(x), convolve(x, weight, padding=(1, 1, 1, 1)), BOUNDS[algorithm])
    assert conv.algorithm == algorithm


@pytest.mark.parametrize("groups", [1, 2, 6])
def test_every_option_reaches_the_convolution(groups):
    x, weight, bias = uniform(2, 17, 19, 6), uniform(6, 6 // groups, 2, 3), uniform(6)
    options = {"stride": (2, 1), "padding": (0, 1, 2, 3), "dilation": (1, 2), "groups": groups}
    plain = convolve(x, weight, **options)
    residual = uniform(*plain.shape)
    actual = quern.Conv2d(weight, bias, clamp=(-0.5, 1), **options)(x, residual)
    assert_near(actual, (plain + bias + residual).clip(-0.5, 1))


def test_padding_may_be_a_pair_and_the_batch_any_leading_axes():
    x, weight = uniform(2, 3, 5, 6, 4), uniform(2, 4, 3, 3)
    expected = convolve(x.reshape(6, 5, 6, 4), weight, padding=(1, 2, 1, 2)).reshape(2, 3, 5, 8, 2)
    conv = quern.Conv2d(weight, padding=(1, 2), algorithm="direct")
    assert_near(conv(x), expected)
    assert_near(conv(x[1, 2]), expected[1, 2])
    assert conv(x[:0]).shape == (0, 3, 5, 8, 2)


def test_the_first_call_picks_the_algorithm_from_copied_weights():
    x, weight = uniform(1, 56, 56, 64), uniform(64, 64, 3, 3)
    conv = quern.Conv2d(weight, padding=1)
    expected = convolve(x[:, :5, :4], weight, padding=(1, 1, 1, 1))
    weight[...] = 0
    assert conv.algorithm == "auto"
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda threads: conv(x, threads=threads), [1, 2, 3, 4]))
    assert conv.algorithm.startswith("winograd")
    assert len({result.tobytes() for result in results}) == 1
    assert_near(conv(x[:, :5, :4]), expected, 6e-5)


def test_an_expected_shape_picks_instead_of_the_first_call():
    x, weight = uniform(1, 56, 56, 64), uniform(64, 64, 3, 3)
    used = quern.Conv2d(weight, padding=1)
    expected = used(x)
    for shape in x.shape, x.shape[1:], (56, 56):
        conv = quern.Conv2d(weight, padding=1, expected_shape=shape)
        assert conv.algorithm == used.algorithm
        conv(x[:, :1, :1])
        np.testing.assert_array_equal(conv(x), expected)
    assert quern.Conv2d(weight, padding=1, expected_shape=(1, 1)).algorithm != used.algorithm


def test_an_empty_or_refused_call_picks_nothing():
    conv = quern.Conv2d(WEIGHT)
    assert conv(IMAGE[:0]).shape == (0, 3, 3, 4)
    for x in IMAGE[:, :0], IMAGE[:, :2]:
        with pytest.raises(ValueError):
            conv(x)
    for options in {"out": IMAGE}, {"residual": IMAGE}, {"threads": 0}:
        with pytest.raises(ValueError):
            conv(IMAGE, **options)
    assert conv.algorithm == "auto"


@pytest.mark.parametrize("kernel", [(1, 1), (3, 3), (2, 5)])
@pytest.mark.parametrize(("stride", "dilation"), [((1, 1), (1, 2)), ((2, 3), (1, 1))])
def test_padding_by_name(kernel, stride, dilation):
    weight, options = uniform(4, 2, *kernel), {"stride": stride, "dilation": dilation}
    conv = quern.Conv2d(weight, padding="same", **options)
    for sides in (9, 9), (10, 11), (1, 1), (9, 10):
        x = uniform(1, *sides, 2)
        reach = (np.array(kernel) - 1) * dilation + 1
        total = np.maximum((-(-np.array(sides) // stride) - 1) * stride + reach - sides, 0)
        padding = (*total // 2, *total - total // 2)
        assert_near(conv(x), convolve(x, weight, padding=padding, **options))
        expected = windows(x, kernel, stride, padding, dilation, -np.inf).max((4, 5))
        assert_near(quern.max_pool2d(x, kernel, padding="same", **options), expected)
    valid = quern.Conv2d(weight, padding="valid", **options)
    assert_near(valid(x), convolve(x, weight, **options))


SLOPES = np.array([0.1, -0.5, 2, 0, 0.25])
ACTIVATIONS = [
    ("relu", None, lambda x: x.clip(0)),
    ("relu6", None, lambda x: x.clip(0, 6)),
    ("tanh", None, np.tanh),
    ("sigmoid", None, lambda x: 1 / (1 + np.exp(-x))),
    ("gelu", None, lambda x: x / 2 * np.vectorize(math.erfc)(-x / 2**0.5)),
    (
        "gelu_tanh",
        None,
        lambda x: x / 2 * (1 + np.tanh((2 / np.pi) ** 0.5 * (x + 0.044715 * x**3))),
    ),
    ("silu", None, lambda x: x / (1 + np.exp(-x))),
    ("hardswish", None, lambda x: x * (x + 3).clip(0, 6) / 6),
    ("hardsigmoid", None, lambda x: (x + 3).clip(0, 6) / 6),
    ("hardsigmoid", (0.2, 0.6), lambda x: (0.2 * x + 0.6).clip(0, 1)),
    ("leaky_relu", None, lambda x: np.where(x < 0, 0.01 * x, x)),
    ("leaky_relu", 0.2, lambda x: np.where(x < 0, 0.2 * x, x)),
    ("prelu", SLOPES, lambda x: np.where(x < 0, SLOPES * x, x)),
    ("prelu", SLOPES.reshape(5, 1, 1), lambda x: np.where(x < 0, SLOPES * x, x)),
    ("prelu", [0.25], lambda x: np.where(x < 0, 0.25 * x, x)),
]


@pytest.mark.parametrize(("name", "parameters", "function"), ACTIVATIONS)
@pytest.mark.parametrize("last", [False, True])
@pytest.mark.parametrize("high", [None, 0.6])
def test_the_order_of_activation_clamp_and_residual(name, parameters, function, last, high):
    x, weight, bias, residual = 5 * uniform(4, 3, 7), uniform(5, 7), uniform(5), uniform(4, 3, 5)
    sums = x @ weight.T.astype(float) + bias
    expected = function(sums + residual * (not last)).clip(-np.inf, high) + residual * last
    for kind, weights in (quern.FullyConnected, weight), (quern.Conv2d, weight[..., None, None]):
        layer = kind(
            weights,
            bias,
            activation=name,
            activation_parameters=parameters,
            clamp=(None, high),
            residual_last=last,
        )
        assert_near(layer(x, residual), expected)
        in_place = residual.copy()
        pickle.loads(pickle.dumps(layer))(x, in_place, out=in_place)
        np.testing.assert_array_equal(in_place, layer(x, residual))


@pytest.mark.parametrize(("name", "parameters", "function"), ACTIVATIONS)
@pytest.mark.parametrize("weights", ["float16", "bfloat16", "int8", "q8_0", "q4_0"])
def test_every_weight_format_takes_every_activation(name, parameters, function, weights):
    x, weight, bias, residual = 2 * uniform(19, 32), uniform(5, 32), uniform(5), uniform(19, 5)

    def layer(**options):
        if "float" in weights:
            return quern.FullyConnected(weight.astype(weights), bias, **options)
        return quern.QuantizedFullyConnected(weight, bias, weights, **options)

    sums = layer()(x).astype(float)
    options = {"activation": name, "activation_parameters": parameters}
    assert_near(layer(**options)(x, residual), function(sums + residual))
    assert_near(layer(**options, residual_last=True)(x, residual), function(sums) + residual)


@pytest.mark.parametrize(
    ("operator", "count", "name", "defaults"),
    [
        ("HardSwish", 1, "hardswish", {}),
        ("HardSigmoid", 3, "hardsigmoid", {"alpha": 0.2, "beta": 0.5}),
        ("LeakyRelu", 3, "leaky_relu", {"alpha": 0.01}),
        ("PRelu", 2, "prelu", {}),
    ],
)
def test_activations_pass_the_onnx_node_cases(operator, count, name, defaults):
    for case in node_cases(operator, count):
        x, slopes = case.inputs[0], case.input(1)
        parameters = list((defaults | case.attributes).values()) or None
        if slopes is not None:
            parameters = np.broadcast_to(slopes, x.shape).ravel()
        identity = np.eye(x.size, dtype=np.float32)
        layer = quern.FullyConnected(identity, activation=name, activation_parameters=parameters)
        case.check(layer(x.ravel()).reshape(x.shape))


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        (None, 1),
        ("silu", 1),
        ("leaky_relu", (1, 2)),
        ("leaky_relu", np.nan),
        ("hardsigmoid", (1, 2, 3)),
        ("prelu", None),
        ("prelu", (1, 2)),
    ],
)
def test_an_activation_takes_only_its_own_parameters(name, parameters):
    with pytest.raises(ValueError, match="activation_parameters"):
        quern.Conv2d(uniform(5, 2, 1, 1), activation=name, activation_parameters=parameters)


@pytest.mark.parametrize("out", ["x", "residual", "both"])
def test_the_output_may_be_an_input(out):
    conv = quern.Conv2d(uniform(8, 8, 3, 3), padding=1)
    x = uniform(1, 9, 9, 8)
    residual = x if out == "both" else x[:, ::-1].copy()
    expected = conv(x, residual)
    np.testing.assert_array_equal(conv(x, residual, out=x if out == "x" else residual), expected)


def test_fully_connected():
    x, weight, bias, residual = uniform(2, 3, 70), uniform(37, 70), uniform(37), uniform(2, 3, 37)
    layer = quern.FullyConnected(weight, bias, clamp=(0, np.inf))
    assert_near(layer(x, residual), np.maximum(x @ weight.T.astype(float) + bias + residual, 0))


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16])
@pytest.mark.parametrize("rows", [1, 3, 20])
def test_weights_of_16_bits_are_summed_in_float32(dtype, rows):
    x, weight, bias = uniform(rows, 301), uniform(37, 301).astype(dtype), uniform(37).astype(dtype)
    y = quern.FullyConnected(weight, bias)(x)
    assert_near(y, x @ weight.T.astype(float) + bias.astype(float))
    for form in [*INPUT_FORMS, *([] if dtype == np.float16 else [DLPackBfloat16])]:
        np.testing.assert_array_equal(quern.FullyConnected(form(weight), form(bias))(x), y)
    with pytest.raises(TypeError, match="x must be float32"):
        quern.FullyConnected(weight)(x.astype(dtype))


@pytest.mark.parametrize("transpose_a", [False, True])
@pytest.mark.parametrize("transpose_b", [False, True])
def test_gemm(transpose_a, transpose_b):
    a, b = uniform(13, 29), uniform(29, 41)
    operands = a.T if transpose_a else a, b.T if transpose_b else b
    actual = quern.gemm(*operands, transpose_a=transpose_a, transpose_b=transpose_b)
    assert_near(actual, a.astype(float) @ b)


def test_gemm_copies_no_transposed_view():
    a, b, out = uniform(300, 210)[:, :200], uniform(250, 300), uniform(200, 250)
    assert peak_memory(lambda: quern.gemm(a.T, b.T, out=out)) < a.nbytes / 10
    np.testing.assert_array_equal(out, quern.gemm(a, b, transpose_a=True, transpose_b=True))
    np.testing.assert_array_equal(quern.gemm(b.T, a, transpose_a=True), quern.gemm(b, a))


@pytest.mark.parametrize("form", OUTPUT_FORMS)
def test_gemm_accumulates(form):
    a, b = uniform(6, 6), uniform(6, 7)
    out = form(b)
    assert quern.gemm(a, b, accumulate=True, out=out) is out
    assert_near(out.astype("f"), a.astype(float) @ b + b)
    out = form(b)
    assert_near(quern.gemm(a, out, accumulate=True, out=out).astype("f"), a.astype(float) @ b + b)
    np.testing.assert_array_equal(quern.gemm(a[:, :0], b[:0], accumulate=True, out=form(b)), b)


@pytest.mark.parametrize(
    ("left", "right"),
    [((5,), (5,)), ((2, 3), ()), ((), (4,)), ((2, 1, 4), (3, 1)), ((2, 3), (2, 1)), ((0, 2), (1,))],
)
@pytest.mark.parametrize("k", [0, 7])
def test_gemm_broadcasts_a_batch(left, right, k):
    a, b = uniform(*left, 6, k), uniform(*right, k, 9)
    c = quern.gemm(a, b)
    np.testing.assert_allclose(c, a @ b, rtol=0, atol=1e-5, strict=True)
    np.testing.assert_array_equal(quern.gemm(a, b, threads=3), c)
    flipped = b.swapaxes(-1, -2).copy()
    quern.gemm(-a, flipped, transpose_b=True, accumulate=True, out=c)
    np.testing.assert_allclose(c, 0, atol=1e-5)


def test_gemm_copies_no_view_of_heads():
    q, k, out = (uniform(2, 64, 3, 64).swapaxes(1, 2) for _ in range(3))
    assert peak_memory(lambda: quern.gemm(q, k.swapaxes(2, 3), out=out)) < q.nbytes / 10
    assert_near(out, q.astype(float) @ k.swapaxes(2, 3))


def test_an_empty_sum_is_zero():
    np.testing.assert_array_equal(quern.gemm(uniform(2, 0), uniform(0, 3)), np.zeros((2, 3)))


def test_pooling():
    x = uniform(2, 11, 12, 19) - 2
    view = windows(x, (3, 2), (2, 1), (1, 0, 1, 0), (1, 2), -np.inf)
    actual = quern.max_pool2d(x, (3, 2), (2, 1), (1, 0), dilation=(1, 2))
    np.testing.assert_array_equal(actual, view.max((4, 5)))
    assert quern.max_pool2d(x, 3).shape == (2, 3, 4, 19)
    assert_near(quern.global_average_pool2d(x), x.mean((1, 2), float))


def test_awkward_arrays():
    x, weight = uniform(2, 6, 7, 5), uniform(4, 5, 3, 3)
    conv = quern.Conv2d(weight)
    check_forms(conv, x)
    check_forms(lambda residual, **out: conv(x, residual, **out), uniform(2, 4, 5, 4))
    check_forms(quern.FullyConnected(uniform(3, 5)), x)
    check_forms(lambda a, **out: quern.gemm(a, a, **out), uniform(6, 6))
    check_forms(lambda a, **out: quern.gemm(a, a, **out), uniform(2, 3, 6, 6))
    check_forms(lambda x, **out: quern.max_pool2d(x, 2, **out), x)
    check_forms(quern.global_average_pool2d, x)
    for form in INPUT_FORMS:
        np.testing.assert_array_equal(quern.Conv2d(form(weight))(x), conv(x))


WEIGHT = uniform(4, 2, 3, 3)
IMAGE = uniform(1, 5, 5, 2)


@pytest.mark.parametrize(
    ("error", "words", "call"),
    [
        (TypeError, "float32", lambda: quern.Conv2d(WEIGHT.astype(float))),
        (TypeError, "float32", lambda: quern.Conv2d(WEIGHT)(IMAGE.astype(np.float16))),
        (ValueError, "no 0", lambda: quern.Conv2d(WEIGHT[:0])),
        (ValueError, r"bias .*\(4,\)", lambda: quern.Conv2d(WEIGHT, uniform(3))),
        (ValueError, "stride", lambda: quern.Conv2d(WEIGHT, stride=0)),
        (ValueError, "padding", lambda: quern.Conv2d(WEIGHT, padding=(1, 1, 1))),
        (ValueError, "divisor", lambda: quern.Conv2d(WEIGHT, groups=3)),
        (ValueError, "min", lambda: quern.Conv2d(WEIGHT, clamp=(1, 0))),
        (ValueError, "'direct'", lambda: quern.Conv2d(WEIGHT, algorithm="fft")),
        (ValueError, "algorithm", lambda: quern.Conv2d(WEIGHT, stride=2, algorithm="winograd43")),
        (ValueError, "2 channels", lambda: quern.Conv2d(WEIGHT)(IMAGE[..., :1])),
        (ValueError, "input", lambda: quern.Conv2d(WEIGHT)(IMAGE[:, :2])),
        (ValueError, r"residual .*\(1, 3, 3, 4\)", lambda: quern.Conv2d(WEIGHT)(IMAGE, IMAGE)),
        (ValueError, r"b .*\(3, 5\)", lambda: quern.gemm(uniform(2, 3), uniform(4, 5))),
        (ValueError, r"b .*batch.*\(2,\)", lambda: quern.gemm(uniform(2, 1, 1), uniform(3, 1, 1))),
        (ValueError, "out .*accumulate", lambda: quern.gemm(*[uniform(2, 2)] * 2, accumulate=True)),
        (ValueError, "expected_shape", lambda: quern.Conv2d(WEIGHT, expected_shape=(1, 2, 5, 5))),
        (ValueError, "'sigmoid'", lambda: quern.Conv2d(WEIGHT, activation="cosine")),
        (ValueError, "kernel_size", lambda: quern.max_pool2d(IMAGE, 0)),
    ],
)
def test_refusals_say_what_was_expected(error, words, call):
    with pytest.raises(error, match=words):
        call()
