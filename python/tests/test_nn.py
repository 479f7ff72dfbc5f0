"""Convolution, fully connected, GEMM and pooling, against NumPy in double."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from arrays import INPUT_FORMS, check_forms
from numpy.lib.stride_tricks import sliding_window_view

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


@pytest.mark.parametrize("transpose_a", [False, True])
@pytest.mark.parametrize("transpose_b", [False, True])
def test_gemm(transpose_a, transpose_b):
    a, b = uniform(13, 29), uniform(29, 41)
    operands = a.T if transpose_a else a, b.T if transpose_b else b
    actual = quern.gemm(*operands, transpose_a=transpose_a, transpose_b=transpose_b)
    assert_near(actual, a.astype(float) @ b)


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
        (ValueError, "kernel_size", lambda: quern.max_pool2d(IMAGE, 0)),
    ],
)
def test_refusals_say_what_was_expected(error, words, call):
    with pytest.raises(error, match=words):
        call()
