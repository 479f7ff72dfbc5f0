"""Convolutions that run as one."""

import numpy as np
import pytest

import quern


def uniform(*shape):
    return np.random.default_rng(shape).uniform(-1, 1, shape).astype(np.float32)


def block(stride=1):
    return [
        quern.Conv2d(uniform(96, 8, 1, 1), uniform(96), activation="silu"),
        quern.Conv2d(uniform(96, 1, 5, 5), None, stride, "same", groups=96, activation="hardswish"),
        quern.Conv2d(uniform(8, 96, 1, 1), uniform(8)),
    ]


def one_by_one(layers, x, residual=None):
    for layer in layers[:-1]:
        x = layer(x)
    return layers[-1](x, residual)


@pytest.mark.parametrize("shape", [(5, 6, 8), (0, 5, 6, 8), (2, 1, 7, 7, 8), (113, 112, 8)])
@pytest.mark.parametrize("stride", [1, 2])
def test_the_bits_are_those_of_separate_calls(shape, stride):
    x = uniform(*shape)
    residual = x if stride == 1 else None
    expected = one_by_one(block(stride), x, residual)
    for threads in (1, 2):
        y = quern.conv2d_chain(block(stride), x, residual, threads=threads)
        np.testing.assert_array_equal(y, expected, strict=True)


def test_slices_and_an_output_on_the_input():
    layers, wide = tuple(block()), uniform(100, 100, 19)
    x, expected = wide[..., :8], wide.copy()
    expected[..., 9:17] = one_by_one(layers, x, x)
    quern.conv2d_chain(layers, x, x, out=wide[..., 9:17])
    np.testing.assert_array_equal(wide, expected)
    assert quern.conv2d_chain(layers, x, x, out=x) is x
    np.testing.assert_array_equal(x, expected[..., 9:17])


def test_bad_chains_are_refused():
    layers, x = block(), uniform(5, 6, 8)
    for bad, error, message in [
        ([], ValueError, "1 to 16 layers"),
        (layers * 6, ValueError, "1 to 16 layers"),
        ([layers[0], None], TypeError, "Conv2d"),
        ([layers[0], quern.tanh], TypeError, "Conv2d"),
        ([layers[0], layers[0]], ValueError, "8 inputs after 96 outputs"),
        (layers[1:], ValueError, "96 channels"),
    ]:
        with pytest.raises(error, match=message):
            quern.conv2d_chain(bad, x)
