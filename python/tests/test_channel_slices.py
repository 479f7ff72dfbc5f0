"""Slices of an image's channels, as the inputs and outputs of convolution and pooling."""

import numpy as np
import pytest
from arrays import peak_memory

import quern


def uniform(*shape):
    return np.random.default_rng(shape).uniform(-1, 1, shape).astype(np.float32)


LAYERS = {
    "pointwise": quern.Conv2d(uniform(12, 12, 1, 1)),
    "direct": quern.Conv2d(uniform(12, 12, 3, 3), padding=1, algorithm="direct"),
    "winograd": quern.Conv2d(uniform(12, 12, 3, 3), padding=1, algorithm="winograd43"),
    "depthwise": quern.Conv2d(uniform(12, 1, 3, 3), padding=1, groups=12),
    "grouped": quern.Conv2d(uniform(12, 2, 3, 3), padding=1, groups=6),
    "max_pool": lambda x, **options: quern.max_pool2d(x, 3, 1, 1, **options),
}


@pytest.mark.parametrize("name", LAYERS)
def test_a_layer_reads_some_channels_and_writes_others_without_a_copy(name):
    layer, wide = LAYERS[name], uniform(2, 40, 41, 29)
    expected = wide.copy()
    expected[..., 15:27] = layer(wide[..., 1:13].copy())
    x, out = wide[..., 1:13], wide[..., 15:27]
    assert layer(x, out=out) is out
    np.testing.assert_array_equal(wide, expected)
    assert peak_memory(lambda: layer(x, out=out)) < x.nbytes / 4


@pytest.mark.parametrize("name", ["pointwise", "direct", "winograd", "depthwise", "grouped"])
def test_the_residual_has_a_stride_of_its_own(name):
    layer, x, residual = LAYERS[name], uniform(1, 6, 7, 12), uniform(1, 6, 7, 17)[..., 5:]
    expected = layer(x, residual.copy())
    np.testing.assert_array_equal(layer(x, residual), expected)
    out = uniform(1, 6, 7, 13)[..., 1:]
    np.testing.assert_array_equal(layer(x, residual, out=out), expected)
    np.testing.assert_array_equal(layer(x, residual, out=residual), expected)


@pytest.mark.parametrize("name", LAYERS)
def test_views_that_are_not_slices_of_channels_still_work(name):
    layer, wide = LAYERS[name], uniform(2, 6, 7, 24)
    repeated = np.broadcast_to(wide[:1, :1, :1, :12], (2, 6, 7, 12))
    for x in (
        wide[..., ::2],
        wide[:, :, ::-1, :12],
        wide[:, 1:, :, :12],
        wide[:, :, :1, 12:],
        repeated,
    ):
        np.testing.assert_array_equal(layer(x), layer(x.copy()))
    expected = layer(wide[..., :12].copy())
    np.testing.assert_array_equal(layer(wide[..., :12], out=wide[..., 11:23]), expected)


def test_many_strides_give_the_same_bits():
    conv, x = quern.Conv2d(uniform(32, 32, 3, 3), padding=1), uniform(1, 20, 20, 32)
    conv(x)
    expected = conv(x[:, :1, :2])
    for width in range(33, 60):
        out = np.empty((1, 1, 2, width), np.float32)[..., :32]
        np.testing.assert_array_equal(conv(x[:, :1, :2], out=out), expected)


def test_global_average_pooling_takes_slices():
    wide, means = uniform(3, 5, 6, 20), uniform(3, 11)
    expected = means.copy()
    expected[:, 2:9] = quern.global_average_pool2d(wide[..., 4:11].copy())
    quern.global_average_pool2d(wide[..., 4:11], out=means[:, 2:9])
    np.testing.assert_array_equal(means, expected)
