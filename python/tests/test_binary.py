"""Arithmetic that broadcasts has NumPy's bits."""

from functools import partial

import numpy as np
import pytest
from arrays import check_forms
from onnx_cases import node_cases
from operators import wave

import quern

NAMES = ["add", "subtract", "multiply", "divide"]
SHAPES = [
    ((), ()),
    ((37,), ()),
    ((2, 0, 3), (1, 3)),
    ((2, 7, 7, 40), (2, 1, 1, 40)),
    ((30000, 3), (3,)),
    ((30000, 3), (30000, 1)),
    ((300, 1), (1, 300)),
    ((2, 1) * 6, (1, 2) * 6),
]


@pytest.mark.parametrize("name", NAMES)
@np.errstate(all="ignore")
def test_numpys_bits(name):
    ours, numpys = getattr(quern, name), getattr(np, name)
    edges = np.float32([0, -0.0, 1e-45, 1e-38, 3, -3e38, np.inf, -np.inf, np.nan])
    pairs = [(wave(*a), wave(*b) + np.float32(2)) for a, b in SHAPES[2:]]
    pairs += [(np.full(a, 3, np.float32), np.full(b, 7, np.float32)) for a, b in SHAPES[:2]]
    for a, b in [*pairs, (edges, edges[:, None]), (edges, 0.1), (edges, 3)]:
        for x, y in (a, b), (b, a):
            result, expected = ours(x, y, threads=2), np.asarray(numpys(x, y))
            np.testing.assert_array_equal(result, expected, strict=True)
            assert (np.signbit(result) == np.signbit(expected))[expected == 0].all()


@pytest.mark.parametrize(
    ("name", "operator", "count"),
    [("add", "Add", 2), ("subtract", "Sub", 3), ("multiply", "Mul", 3), ("divide", "Div", 3)],
)
def test_onnx_cases(name, operator, count):
    for case in node_cases(operator, count, left_out={"*int*": "not f32"}):
        case.check(getattr(quern, name)(*case.inputs))


def test_every_form_of_input_and_output():
    check_forms(partial(quern.subtract, wave(4, 1)), wave(3, 4, 5))
    check_forms(partial(quern.divide, b=wave(3, 4, 5) + 2), wave(3, 1, 5))


def test_the_output_may_be_an_input_or_hold_one():
    x = wave(40, 5)
    expected = x[0] - x
    assert quern.subtract(x[0], x, out=x) is x
    np.testing.assert_array_equal(x, expected)
    np.testing.assert_array_equal(quern.multiply(x, x, out=x), expected * expected)


def test_refusals():
    with pytest.raises(ValueError, match=r"shapes that broadcast, not \(2, 3\) and \(2,\)"):
        quern.add(wave(2, 3), wave(2))
    with pytest.raises(TypeError, match="b must be float32"):
        quern.add(wave(3), np.ones(3))
