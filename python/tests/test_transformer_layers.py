"""Softmax, the norms, activations and rotary embedding."""

from functools import partial

import numpy as np
import pytest
from arrays import check_forms, peak_memory
from onnx_cases import node_cases
from operators import wave

import quern

X = wave(2, 3, 5, 12) * 4
COS, SIN = quern.rotary_tables(5, 8)
CALLS = {
    "softmax": quern.softmax,
    "softmax_axis": partial(quern.softmax, axis=1),
    "layer_norm": partial(quern.layer_norm, weight=wave(12), bias=wave(12) + 1),
    "rms_norm": partial(quern.rms_norm, weight=wave(12)),
    "gelu": quern.gelu,
    "silu": quern.silu,
    "relu": quern.relu,
    "hardswish": quern.hardswish,
    "hardsigmoid": quern.hardsigmoid,
    "leaky_relu": quern.leaky_relu,
    "prelu": partial(quern.prelu, slope=wave(12)),
    "gated": lambda x, **options: quern.gated_activation(x, x, **options),
    "rotary": partial(quern.rotary_embedding, cos=COS, sin=SIN),
}
every_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)


@every_call
def test_every_form_of_input_and_output(call):
    check_forms(call, X)
    y = X.copy()
    assert call(y, out=y) is y
    np.testing.assert_array_equal(y, call(X))
    assert call(X[:0]).shape == X[:0].shape


@every_call
def test_threads_change_no_bit(call):
    x = wave(2, 700, 5, 12) * 4
    np.testing.assert_array_equal(call(x, threads=3), call(x))


@pytest.mark.parametrize("name", [name for name in CALLS if name != "softmax_axis"])
def test_slices_of_the_last_axis_are_not_copied(name):
    x, out = wave(2, 300, 5, 20)[..., 3:15], np.zeros((2, 300, 5, 13), np.float32)
    assert peak_memory(lambda: CALLS[name](x, out=out[..., 1:])) < x.nbytes / 10
    np.testing.assert_array_equal(out[..., 1:], CALLS[name](x.copy()))
    assert not out[..., 0].any()


def test_onnx_softmax():
    for case in node_cases("Softmax", count=7):
        case.check(quern.softmax(case.inputs[0], **case.attributes))


@pytest.mark.parametrize(
    ("operator", "norm"),
    [("LayerNormalization", quern.layer_norm), ("RMSNormalization", quern.rms_norm)],
)
def test_onnx_norms(operator, norm):
    for case in node_cases(operator, count=19):
        x, *vectors = case.inputs
        rows = x.reshape(*x.shape[: case.attributes.get("axis", -1)], -1)
        y = norm(rows, *map(np.ravel, vectors), eps=case.attributes.get("epsilon", 1e-5))
        # Where the bias cancels the product, the cases' own f32 is further off than they allow.
        case.check(y.reshape(x.shape), atol=1e-6)


def test_onnx_activations():
    for case in node_cases("Gelu", count=4):
        case.check(quern.gelu(case.inputs[0], **case.attributes), atol=2**-23)
    for case in node_cases("Swish", count=1):
        case.check(quern.silu(case.inputs[0]))
    for case in node_cases("HardSwish", count=1):
        case.check(quern.hardswish(case.inputs[0]))
    for case in node_cases("HardSigmoid", count=3):
        line = case.attributes.get("alpha", 0.2), case.attributes.get("beta", 0.5)
        case.check(quern.hardsigmoid(case.inputs[0], *line))
    for case in node_cases("LeakyRelu", count=3):
        case.check(quern.leaky_relu(case.inputs[0], *case.attributes.values()))
    for case in node_cases("PRelu", count=2):
        x, slope = case.inputs
        case.check(quern.prelu(x.reshape(-1, slope.size), slope.ravel()).reshape(x.shape))


def test_onnx_gated_activations():
    for case in node_cases("SwiGLU", count=2, left_out={"*16": "not f32"}):
        (gate, value), alpha = case.inputs, case.attributes.get("alpha", 1)
        case.check(quern.gated_activation(gate * alpha, value / alpha))
    for case in node_cases("GeGLU", count=3, left_out={"*16": "not f32", "*double": "not f32"}):
        name = "gelu_tanh" if case.attributes.get("approximate") == "tanh" else "gelu"
        case.check(quern.gated_activation(*case.inputs, name), atol=2**-23)


def test_onnx_rotary_embedding():
    for case in node_cases("RotaryEmbedding", count=8):
        x, cos, sin = case.inputs[:3]
        if (positions := case.input(3)) is not None:
            cos, sin = cos[positions], sin[positions]
        y = np.empty_like(x)
        views = x, y
        if heads := case.attributes.get("num_heads"):
            views = [a.reshape(*x.shape[:2], heads, -1).swapaxes(1, 2) for a in views]
        interleaved = case.attributes.get("interleaved", 0)
        quern.rotary_embedding(views[0], cos, sin, interleaved, out=views[1])
        case.check(y)


def test_softmax_takes_masks_and_huge_values():
    x = np.float32([[3e38, -3e38, 3e38], [-np.inf, -1e30, -np.inf], [-np.inf] * 3])
    np.testing.assert_array_equal(quern.softmax(x), [[0.5, 0, 0.5], [0, 1, 0], [np.nan] * 3])


@pytest.mark.parametrize(("scale", "mean"), [(1, 0), (1, 1e6), (1e30, 0), (1e33, 3e38), (1e-42, 0)])
def test_norms_take_large_means_and_any_magnitude(scale, mean):
    x = (wave(4, 1000).astype(float) * scale + mean).astype(np.float32)
    exact = x.astype(float)
    centered = exact - exact.mean(-1, keepdims=True)
    for norm, z in (quern.layer_norm, centered), (quern.rms_norm, exact):
        expected = z / np.sqrt((z * z).mean(-1, keepdims=True))
        np.testing.assert_allclose(norm(x, eps=0), expected, rtol=0, atol=1e-6)


def test_a_gate_and_its_value_may_be_halves_of_one_array():
    gate, value = np.split(X, 2, axis=-1)
    for name in "silu", "gelu", "sigmoid", "relu":
        expected = getattr(quern, name)(gate) * value
        np.testing.assert_array_equal(quern.gated_activation(gate, value, name), expected)


def test_rotated_products_depend_on_the_distance_alone():
    q, k = wave(2, 1, 16)
    products = []
    for start in 0, 100000:
        cos, sin = quern.rotary_tables(4, 16, base=500, start=start)
        turned_q = quern.rotary_embedding(q, cos[3:], sin[3:])
        products.append(np.vdot(turned_q, quern.rotary_embedding(k, cos[:1], sin[:1])))
    assert products[0] == pytest.approx(products[1], abs=1e-5)
    assert products[0] != pytest.approx(np.vdot(q, k), abs=0.01)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (partial(quern.softmax, X, 4), "axis must be from -4 to 3"),
        (partial(quern.softmax, np.float32(1)), "x must be 1-D or more"),
        (partial(quern.layer_norm, X, None, wave(5)), r"bias must be of shape \(12,\)"),
        (partial(quern.rms_norm, X, eps=-1), "eps must be at least 0"),
        (partial(quern.prelu, X, wave(5)), "slope must be one value, or 12"),
        (partial(quern.prelu, X, np.nan), "slope must be finite"),
        (partial(quern.gated_activation, X, X[0]), "value must be of the gate's shape"),
        (partial(quern.rotary_embedding, X, COS[1:], SIN[1:]), r"cos must be of shape \(5, 1 to 6"),
        (partial(quern.rotary_embedding, X[..., :7], COS, SIN), "cos must be"),
        (partial(quern.rotary_embedding, X, COS, SIN[1:]), "sin must be"),
        (partial(quern.rotary_tables, 4, 7), "depth must be even"),
    ],
)
def test_a_refusal_names_the_argument(call, message):
    with pytest.raises(ValueError, match=message):
        call()
