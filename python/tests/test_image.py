"""Convert and the 2-D filter. Parity was established with OpenCV 5.1.0."""

import itertools

import cv2
import ml_dtypes
import numpy as np
import pytest
from arrays import check_forms

import quern

INTEGERS = [np.uint8, np.int8, np.uint16, np.int16, np.uint32, np.int32]
TYPES = [*INTEGERS, np.float16, ml_dtypes.bfloat16, np.float32]
BORDERS = {
    "zero": cv2.BORDER_CONSTANT,
    "replicate": cv2.BORDER_REPLICATE,
    "reflect": cv2.BORDER_REFLECT,
    "reflect101": cv2.BORDER_REFLECT_101,
}


def values(rng, dtype, shape):
    if dtype in INTEGERS:
        return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)
    return np.asarray(rng.integers(-2000, 2000, shape) / 4).astype(dtype)


def numpy_convert(x, dtype, scale=1.0, offset=0.0, rounding="nearest"):
    with np.errstate(over="ignore"):
        y = x.astype(np.float32) * np.float32(scale) + np.float32(offset)
        if dtype in INTEGERS:
            whole = (np.rint if rounding == "nearest" else np.trunc)(y.astype(np.float64))
            y = whole.clip(np.iinfo(dtype).min, np.iinfo(dtype).max)
        return y.astype(dtype)


@pytest.mark.parametrize("rounding", ["nearest", "truncate"])
def test_convert_equals_numpy_between_all_types(rounding):
    rng = np.random.default_rng(0)
    for source, dtype in itertools.product(TYPES, TYPES):
        x = values(rng, source, (7, 45, 3))
        for scale, offset in (1, 0), (1.234, 35), ([0.5, -3, 1e-3], [1, 0.5, -7]):
            actual = quern.convert(x, dtype, scale, offset, rounding)
            assert actual.tobytes() == numpy_convert(x, dtype, scale, offset, rounding).tobytes()


def test_convert_takes_any_rank_and_strides():
    rng = np.random.default_rng(1)

    def scrambled(dtype, shape):
        order = rng.permutation(len(shape))
        steps = rng.choice([1, 1, 1, -1, 2], len(shape))
        base = values(rng, dtype, [shape[i] * abs(steps[i]) for i in order])
        return base.transpose(np.argsort(order))[(*[slice(None, None, s) for s in steps], ...)]

    for _ in range(300):
        shape = rng.choice([0, 1, 1, 2, 3, 3, 4, 5, 9, 17], rng.integers(6)).tolist()
        x, out = scrambled(np.uint8, shape), scrambled(np.float32, shape)
        scale = rng.random(shape[-1]) if shape and rng.random() < 0.5 else 0.3
        quern.convert(x, np.float32, scale, 2, out=out, threads=2)
        np.testing.assert_array_equal(out, numpy_convert(x, np.float32, scale, 2))


def test_convert_saturates_infinities_in_the_body_and_the_tail():
    x = np.tile(np.float32([np.inf, -np.inf, np.nan, 2**31]), 33)
    assert quern.convert(x, np.uint8).tolist() == [255, 0, 0, 255] * 33


def test_convert_works_in_place():
    x = np.arange(300, dtype=np.float32)
    assert quern.convert(x, np.float32, 2, 1, out=x).tolist() == list(range(1, 600, 2))


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
def test_filters_match_opencv_on_random_sizes(dtype, border):
    rng = np.random.default_rng(len(border))
    for _ in range(60):
        height, width = (rng.integers(1, rng.choice([3, 20, 300])) for _ in range(2))
        image = values(rng, dtype, (height, width + 1, rng.integers(1, 5)))[:, 1:]
        vertical, horizontal = (rng.uniform(-1, 3, n) / n for n in rng.integers(1, 8, 2))
        mask = np.outer(vertical, horizontal) * rng.uniform(0, 2, (len(vertical), len(horizontal)))
        # In double, OpenCV gives the exact result.
        exact = image.astype(np.float64)
        cases = [
            (
                quern.filter2d(image, mask, border, threads=2),
                cv2.filter2D(exact, -1, mask, borderType=BORDERS[border]),
            ),
            (
                quern.separable_filter2d(image, vertical, horizontal, border),
                cv2.sepFilter2D(exact, -1, horizontal, vertical, borderType=BORDERS[border]),
            ),
        ]
        for actual, expected in cases:
            assert (actual.dtype, actual.shape) == (image.dtype, image.shape)
            integer = dtype in INTEGERS
            bounded = expected.clip(0, np.iinfo(dtype).max) if integer else expected
            error = np.abs(actual - bounded.reshape(image.shape)).max()
            assert error <= (0.63 if integer else 1e-3), (image.shape, mask.shape)


def exact_filter(image, mask):
    """In float64, with the border "reflect101"."""
    return cv2.filter2D(image.astype(np.float64), -1, mask.astype(np.float64))


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
def test_large_masks_keep_their_bounds(dtype):
    rng = np.random.default_rng(0)
    for sides, channels in (
        ((13, 14), 4),
        ((31, 31), 3),
        ((63, 63), 1),
        ((9, 80), 2),
        ((140, 90), 1),
    ):
        image = rng.integers(0, 65536, (300, 350, channels)).astype(dtype).squeeze()
        image[:100, :200] //= 100
        mask = np.float32(rng.uniform(-0.5, 2, sides) / np.prod(sides))
        exact = exact_filter(image, mask)
        actual = quern.filter2d(image, mask, "reflect101", threads=2)
        if dtype == np.float32:
            bound = min(mask.size, 240) * 2.0**-24 * exact_filter(image, np.abs(mask))
        else:
            exact, bound = exact.clip(0, np.iinfo(dtype).max), 0.5 + 0.125
        assert (np.abs(actual - exact) <= bound).all(), sides


def test_the_fft_keeps_its_bound_on_the_worst_inputs_known():
    rng = np.random.default_rng(0)
    signs = rng.choice(np.float32([-1.37, 1.37]), (200, 330))
    for mask in np.pad(np.float32([[0.777]]), ((61, 1), (5, 57))), np.ones((33, 33), np.float32):
        norms = np.abs(mask).sum() + np.linalg.norm(mask)
        for image in signs, signs / 16 + 1:
            errors = quern.filter2d(image, mask, "reflect101") - exact_filter(image, mask)
            assert np.abs(errors).max() <= 2.0**-20 * np.abs(image).max() * norms


def test_a_large_mask_of_integers_is_exact():
    rng = np.random.default_rng(0)
    image = rng.integers(0, 256, (200, 300), np.uint8)
    mask = rng.choice([-1, 0, 1], (21, 21), p=[0.1, 0.8, 0.1])
    expected = np.rint(exact_filter(image, mask)).clip(0, 255)
    np.testing.assert_array_equal(quern.filter2d(image, mask, "reflect101"), expected)


def test_u32_filter_averages_a_plus_sign():
    image = np.random.default_rng(0).integers(0, 128, (128, 128), np.uint32)
    p = np.pad(image, 1)
    total = image + p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:]
    actual = quern.filter2d(image, [[0, 0.2, 0], [0.2, 0.2, 0.2], [0, 0.2, 0]])
    np.testing.assert_array_equal(actual, (total + 2) // 5, strict=True)


def test_awkward_arrays():
    x = values(np.random.default_rng(0), np.uint16, (9, 21, 3))
    check_forms(lambda x, **out: quern.convert(x, np.float32, [1, 2, 3], **out), x)
    check_forms(lambda x, **out: quern.filter2d(x, [[0.5, 0.25]], "reflect", **out), x)
    check_forms(lambda x, **out: quern.separable_filter2d(x, [0.5, 0.1], [1], **out), x[..., 0])
    assert quern.filter2d(x[:0], [[1]]).shape == (0, 21, 3)
    expected = quern.filter2d(x, np.eye(3) / 3)
    np.testing.assert_array_equal(quern.filter2d(x, np.eye(3) / 3, out=x), expected)


BYTES = np.zeros((4, 5, 3), np.uint8)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: quern.convert(np.zeros(3, "F"), np.uint8), TypeError, "not complex64"),
        (lambda: quern.convert(BYTES, np.int64), TypeError, "dtype must be"),
        (lambda: quern.convert(BYTES, np.uint8, [1, 2]), ValueError, "3 of them"),
        (lambda: quern.convert(BYTES, np.uint8, rounding="up"), ValueError, "'truncate'"),
        (lambda: quern.filter2d(BYTES.astype(np.int8), [[1]]), TypeError, "uint8"),
        (lambda: quern.filter2d(BYTES.T.repeat(2, 2), [[1]]), ValueError, "1 to 4"),
        (lambda: quern.filter2d(BYTES, [1]), ValueError, "2-D"),
        (lambda: quern.filter2d(BYTES, [[]]), ValueError, "mask must be 1 to"),
        (lambda: quern.filter2d(BYTES, [[1]], "wrap"), ValueError, "'reflect101'"),
        (lambda: quern.separable_filter2d(BYTES.astype("u4"), [1], [1]), TypeError, "uint16"),
    ],
)
def test_refusals(call, error, message):
    with pytest.raises(error, match=message):
        call()
