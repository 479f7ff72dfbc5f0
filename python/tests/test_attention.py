"""Attention, against NumPy in double and the node cases of the onnx package."""

import numpy as np
import pytest
from arrays import INPUT_FORMS, check_forms, peak_memory
from onnx_cases import node_cases

import quern

RANDOM = np.random.default_rng(0)


def normal(*shape):
    return RANDOM.standard_normal(shape, np.float32)


def reference(q, k, v, mask=None, causal=False, scale=None):
    k, v = (np.repeat(x.astype(float), q.shape[1] // x.shape[1], axis=1) for x in (k, v))
    scores = q @ k.swapaxes(-1, -2) * (q.shape[-1] ** -0.5 if scale is None else scale)
    if mask is not None:
        scores = np.where(mask, scores, -np.inf) if mask.dtype == bool else scores + mask
    if causal:
        queries, keys = scores.shape[-2:]
        scores = np.where(np.tri(queries, keys, keys - queries), scores, -np.inf)
    weights = np.exp(scores - scores.max(-1, keepdims=True, initial=-1e300))
    return weights @ v / np.maximum(weights.sum(-1, keepdims=True), 1e-300)


def check(q, k, v, **options):
    actual = quern.attention(q, k, v, **options)
    np.testing.assert_allclose(actual, reference(q, k, v, **options), rtol=0, atol=5e-6)
    np.testing.assert_array_equal(quern.attention(q, k, v, **options, threads=3), actual)


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
@pytest.mark.parametrize(
    ("queries", "keys"), [(1, 300), (3, 2), (70, 200), (40, 9), (0, 5), (5, 0)]
)
def test_shapes(dtype, queries, keys):
    q, k, v = normal(2, 6, queries, 40), normal(2, 2, keys, 40), normal(2, 2, keys, 19)
    k, v = k.astype(dtype), v.astype(dtype)
    check(q, k, v)
    check(q, k, v, causal=True, scale=0.1)
    check(q, k[:1], v[:1])


@pytest.mark.parametrize("shape", [(30,), (1,), (20, 1), (20, 30), (4, 1, 30), (2, 1, 1, 30)])
def test_masks_broadcast(shape):
    operands = normal(2, 4, 20, 8), normal(2, 2, 30, 8), normal(2, 2, 30, 8)
    bias = normal(*shape)
    for mask in (bias > -0.5, bias, bias.astype(np.float16), np.where(bias > 0, 0.0, -np.inf)):
        check(*operands, mask=mask)
        check(*operands, mask=mask[..., ::-1], causal=True)


def test_leading_axes_may_be_left_out():
    q, k, v = normal(1, 2, 5, 4), normal(1, 2, 7, 4), normal(1, 2, 7, 3)
    y = quern.attention(q, k, v)
    np.testing.assert_array_equal(quern.attention(q[0], k[0], v[0]), y[0], strict=True)
    np.testing.assert_array_equal(quern.attention(q[0, 1], k[0, 1], v[0, 1]), y[0, 1], strict=True)


def test_heads_side_by_side_and_a_growing_cache_are_not_copied():
    q, out = (normal(1, 200, 4, 64).swapaxes(1, 2) for _ in range(2))
    k, v = normal(2, 1, 2, 900, 64).astype(np.float16)[..., :500, :]
    mask = np.broadcast_to(normal(500) > 0, (1, 4, 200, 500))
    assert peak_memory(lambda: quern.attention(q, k, v, mask, out=out)) < q.nbytes / 10
    np.testing.assert_array_equal(out, quern.attention(q.copy(), k.copy(), v.copy(), mask.copy()))


def test_awkward_arrays():
    x = normal(2, 2, 5, 6)
    check_forms(lambda x, **out: quern.attention(x, x, x, **out), x)
    for mask in (normal(5, 5), normal(5, 5) > 0):
        expected = quern.attention(x, x, x, mask)
        for form in INPUT_FORMS if mask.dtype != bool else [np.asfortranarray, np.ndarray.tolist]:
            np.testing.assert_array_equal(quern.attention(x, x, x, form(mask)), expected)
    expected = quern.attention(x, x, x)
    np.testing.assert_array_equal(quern.attention(x, x, x, out=x), expected)


X = normal(2, 4, 3, 5)


@pytest.mark.parametrize(
    ("error", "words", "arguments"),
    [
        (TypeError, "q .*float32", (X.astype(float), X, X)),
        (TypeError, "v .*float16", (X, X.astype(np.float16), X)),
        (TypeError, "mask .*booleans or floats", (X, X, X, np.ones((3, 3), int))),
        (ValueError, "q .*2-D to 4-D", (X[None], X, X)),
        (ValueError, "q .*depth", (X[..., :0], X[..., :0], X)),
        (ValueError, "k .*depth", (X, X[..., :4], X)),
        (ValueError, "k .*batch", (X[:1], X, X)),
        (ValueError, "k .*divide q's 4", (X, X[:, :3], X[:, :3])),
        (ValueError, r"v .*\(2, 4, 3, 5\)", (X, X, X[:, :, :2])),
        (ValueError, r"mask .*\(2, 4, 3, 3\)", (X, X, X, np.ones((2, 3), bool))),
        (ValueError, "scale .*finite", (X, X, X, None, False, np.nan)),
    ],
)
def test_refusals_say_what_was_expected(error, words, arguments):
    with pytest.raises(error, match=words):
        quern.attention(*arguments)


def split_heads(x, heads):
    return x.reshape(*x.shape[:2], heads, -1).swapaxes(1, 2)


def attend_as_onnx(case):
    """One item at a time, since each may have its own count of keys."""
    q, k, v, mask, past_k, past_v, lengths = (case.input(i) for i in range(7))
    options = case.attributes
    out = y = np.empty(case.outputs[0].shape, np.float32)
    if q.ndim == 3:
        q, out = (split_heads(x, options["q_num_heads"]) for x in (q, y))
        k, v = (split_heads(x, options["kv_num_heads"]) for x in (k, v))
    past = 0
    if past_k is not None:
        k, v, past = np.concatenate([past_k, k], 2), np.concatenate([past_v, v], 2), past_k.shape[2]
    causal, queries = options.get("is_causal", 0), q.shape[2]
    for i in range(len(q)):
        # Without lengths, ONNX's first query is level with the first new key.
        end = lengths[i] if lengths is not None else past + queries if causal else k.shape[2]
        rows = None if mask is None else mask[i % len(mask)] if mask.ndim == 4 else mask
        rows = None if mask is None else rows[..., :end]
        operands = q[i].astype(np.float32), k[i, :, :end], v[i, :, :end]
        quern.attention(*operands, rows, causal, options.get("scale"), out=out[i])
    return y.astype(q.dtype)


def test_onnx_node_cases():
    left_out = {
        "*softcap*": "Scores are not capped",
        "*window*": "A window is given as a mask",
        "*bf16": "Keys are f32 or f16",
    }
    for case in node_cases("Attention", count=67, left_out=left_out):
        case.check(attend_as_onnx(case))
