"""Upsampling, the moves between NCHW and NHWC, and the LSTM cell."""

from functools import partial
from itertools import permutations

import numpy as np
import pytest
from arrays import check_forms, peak_memory
from onnx_cases import node_cases, to_channels_first, to_channels_last
from operators import wave

import quern

X = wave(2, 4, 5, 6)
CELL = quern.LstmCell(wave(12, 6), wave(12, 3), wave(12))


@pytest.mark.parametrize(
    "call",
    [
        quern.to_nhwc,
        quern.to_nchw,
        partial(quern.upsample2d, scale_factor=2),
        partial(quern.upsample2d, size=(7, 3), mode="bilinear"),
        CELL,
    ],
)
def test_every_form_of_input_and_output(call):
    check_forms(call, X)
    assert call(X[:0]).size == 0
    x = wave(3, 90, 80, 6)
    np.testing.assert_array_equal(call(x, threads=3), call(x))


@pytest.mark.parametrize("channels", [1, 2, 3, 4, 5, 16, 19, 200])
def test_layouts_move_by_their_own_calls_and_by_convert(channels):
    planes = wave(2, channels, 13, 11)
    pixels = to_channels_last(planes)
    np.testing.assert_array_equal(quern.to_nhwc(planes), pixels, strict=True)
    np.testing.assert_array_equal(quern.to_nchw(pixels), planes, strict=True)
    np.testing.assert_array_equal(quern.convert(to_channels_first(pixels), "f"), planes)
    scale = wave(channels)
    for factor in 1, scale:
        moved = quern.convert(np.moveaxis(planes, 1, -1), "f", factor)
        np.testing.assert_array_equal(moved, pixels * factor)


def test_onnx_transpose():
    seen = set()
    for case in node_cases("Transpose", count=7):
        (x,), order = case.inputs, tuple(case.attributes.get("perm", (2, 1, 0)))
        # The two calls turn three axes. On an image one pixel high, they swap the last two.
        swapped = quern.to_nhwc(x[:, :, None])[:, 0]
        results = {(0, 1, 2): quern.to_nchw(quern.to_nhwc(x)), (0, 2, 1): swapped}
        results |= {(1, 2, 0): quern.to_nhwc(x), (2, 0, 1): quern.to_nchw(x)}
        results |= {(2, 1, 0): quern.to_nhwc(swapped), (1, 0, 2): quern.to_nchw(swapped)}
        case.check(results[order])
        seen.add(order)
    assert seen == set(permutations(range(3)))


def test_onnx_resize():
    left_out = {
        "*cubic*": "not a mode",
        "*antialias": "not antialiased",
        "*tf_crop*": "no crop",
    }
    for case in node_cases("Resize", count=22, left_out=left_out):
        x, attributes = case.inputs[0], case.attributes
        axes = attributes.get("axes", range(4))
        given = case.input(3) if case.input(2) is None else case.input(2)
        pair = np.array([given[list(axes).index(axis)] for axis in (2, 3)])
        options = {"size" if pair.dtype == np.int64 else "scale_factor": pair}
        if policy := attributes.get("keep_aspect_ratio_policy"):
            scale = (min if policy == "not_larger" else max)(pair / x.shape[2:])
            options = {"scale_factor": scale, "size": np.floor(np.array(x.shape[2:]) * scale + 0.5)}
        y = quern.upsample2d(
            to_channels_last(x),
            mode=attributes["mode"],
            coordinates=attributes.get("coordinate_transformation_mode", "half_pixel"),
            rounding=attributes.get("nearest_mode"),
            **options,
        )
        case.check(to_channels_first(y))
    for case in node_cases("Upsample", count=1):
        x, scales = case.inputs
        case.check(to_channels_first(quern.upsample2d(to_channels_last(x), None, scales[2:])))


def test_pytorchs_positions_are_computed_in_f32():
    moved = 0
    for n in range(1, 30):
        ramp = np.arange(n, dtype=np.float32).reshape(1, n, 1)
        for m in range(1, 90):
            upsample = partial(quern.upsample2d, ramp, (1, m))
            i, step = np.arange(m, dtype=np.float32), np.float32(n) / np.float32(m)
            expected = {
                "nearest": np.floor(i * step),
                "nearest-exact": np.floor((i + 0.5) * step),
                "bilinear": (i + 0.5) * step - 0.5,
            }
            for mode, positions in expected.items():
                error = upsample(mode=mode).ravel() - positions.clip(0, n - 1)
                assert np.abs(error).max() < 1e-5, (mode, n, m)
            moved += (expected["nearest"] != np.arange(m) * n // m).any()
    assert moved > 0


def test_align_corners_keeps_the_corners():
    y = quern.upsample2d(X, (7, 9), mode="bilinear", align_corners=True)
    np.testing.assert_array_equal(y[:, ::2, ::2], X)


def test_upsampling_writes_into_a_concatenation():
    x, joined = wave(1, 30, 30, 9)[..., :6], np.zeros((1, 60, 60, 10), np.float32)
    assert peak_memory(lambda: quern.upsample2d(x, None, 2, out=joined[..., 4:])) < x.nbytes / 4
    np.testing.assert_array_equal(joined[..., 4:], x.repeat(2, 1).repeat(2, 2))
    assert not joined[..., :4].any()


def test_onnx_lstm():
    for case in node_cases("LSTM", count=6):
        x, w, r, b, _, h, c, p = map(case.input, range(8))
        is_batch_first = case.attributes.get("layout") == 1
        steps = x.swapaxes(0, 1) if is_batch_first else x
        ways = {"forward": [1], "reverse": [-1], "bidirectional": [1, -1]}
        finals = []
        for d, way in enumerate(ways[case.attributes.get("direction", "forward")]):
            bias = None if b is None else b[d].reshape(2, -1).sum(0)
            peepholes = None if p is None else p[d]
            cell = quern.LstmCell(w[d], r[d], bias, peepholes=peepholes, gate_order="iofg")
            state = None if h is None else (h[d], c[d])
            for step in steps[::way]:
                state = cell(step, state)
            finals.append(state)
        for output, state in enumerate(np.stack(finals, 1)[: len(case.outputs) - 1], 1):
            case.check(state.swapaxes(0, 1) if is_batch_first else state, output)


def test_an_lstm_steps_in_place():
    state = CELL(X)
    expected = CELL(X, tuple(state))
    assert CELL(X, state, out=state) is state
    np.testing.assert_array_equal(state, expected)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (partial(quern.upsample2d, X), "size or scale_factor must be given"),
        (partial(quern.upsample2d, X, None, (1, 2, 3)), "scale_factor must be one number or two"),
        (partial(quern.upsample2d, X, None, 0.1), "too small"),
        (partial(quern.upsample2d, X, 3, align_corners=True), "align_corners must be False"),
        (partial(quern.to_nhwc, X[0, 0]), "x must be 3-D or more"),
        (partial(quern.LstmCell, wave(12, 6), wave(3, 12)), "recurrent_weight must be"),
        (partial(quern.LstmCell, wave(6, 12), wave(12, 3)), r"input_weight must be of shape \(12,"),
        (partial(CELL, X, X[..., :3]), r"state must be \(hidden, cell\)"),
    ],
)
def test_a_refusal_names_the_argument(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()
