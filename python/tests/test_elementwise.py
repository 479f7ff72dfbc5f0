import numpy as np
import pytest
from arrays import check_forms

import quern


@pytest.mark.parametrize(
    ("function", "reference", "low", "high", "bound"),
    [
        (quern.tanh, np.tanh, -10, 10, 5),
        (quern.log, np.log, 1e-3, 100, 2),
        (quern.exp, np.exp, -104, 88, 2),
        (quern.sigmoid, lambda x: 1 / (1 + np.exp(-x)), -104, 20, 4),
    ],
)
def test_within_the_stated_ulps(function, reference, low, high, bound):
    x = np.linspace(low, high, 20001, dtype=np.float32)
    exact = reference(x.astype(np.float64))
    ulps = np.abs(function(x) - exact) / np.spacing(np.abs(exact).astype(np.float32))
    assert ulps.max() <= bound


def test_tanh_of_special_values():
    y = quern.tanh(np.float32([np.inf, -np.inf, np.nan, -0.0]))
    np.testing.assert_array_equal(y, [1, -1, np.nan, 0])
    assert np.signbit(y[3])


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [0, 379, 442, 442, 1192, 1420]),
        ({"output_scale": 1600}, [0, 9466, 11052, 11055, 29811, 32767]),
        ({"output_scale": 16, "xnn2022": True}, [0, 106, 111, 122, 309, 366]),
    ],
)
def test_vlog_gives_the_known_values(options, expected):
    y = quern.vlog(np.uint32([0, 371, 1000, 1001, 123456789, 4294967295]), **options)
    assert y.dtype == np.uint16
    assert y.tolist() == expected


def test_vlog_shifts_its_input():
    x = np.arange(0, 1 << 30, 999_983, dtype=np.uint32)
    np.testing.assert_array_equal(quern.vlog(x, input_lshift=5), quern.vlog(x << 5))


@pytest.mark.parametrize(
    ("name", "value"),
    [("input_lshift", 32), ("input_lshift", -1), ("output_scale", 1 << 32), ("output_scale", -1)],
)
def test_vlog_refuses_options_out_of_range(name, value):
    with pytest.raises(ValueError, match=f"{name} must be from 0 to .*, not {value}"):
        quern.vlog(np.uint32([1]), **{name: value})


@pytest.mark.parametrize("shape", [(), (0,), (3, 0, 2), (1,), (67,), (5, 1, 9), (70, 131)])
def test_awkward_arrays(shape):
    x = np.asarray(np.random.default_rng(0).uniform(0, 3, shape))
    check_forms(quern.tanh, x.astype(np.float32))
    check_forms(quern.vlog, np.asarray(x * 1e9, np.uint32))
    assert quern.tanh(x.astype(np.float32)).shape == shape
