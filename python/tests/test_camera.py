"""Camera frames, turns and OpenCV's resize. Parity was established with OpenCV 5.1.0."""

import cv2
import numpy as np
import pytest
from arrays import check_forms

import quern

FLAGS = {"opencv_bilinear": cv2.INTER_LINEAR_EXACT, "opencv_nearest": cv2.INTER_NEAREST}
CODES = {
    "nv12": cv2.COLOR_YUV2RGB_NV12,
    "nv21": cv2.COLOR_YUV2RGB_NV21,
    "i420": cv2.COLOR_YUV2RGB_I420,
}


def noise(rng, *shape):
    """With an odd stride."""
    return rng.integers(0, 256, (shape[0], shape[1] + 3, *shape[2:]), np.uint8)[:, 1:-2]


def side(rng):
    return int(rng.integers(1, rng.choice([3, 20, 100, 300]), endpoint=True))


def assert_same(actual, expected, note=""):
    np.testing.assert_array_equal(actual, expected, strict=True, err_msg=str(note))


def opencv_resize(image, size, interpolation):
    resized = cv2.resize(image, size[::-1], interpolation=FLAGS[interpolation])
    return resized.reshape(*size, *image.shape[2:])


def as_planes(y, u, v, form):
    return {"nv12": (y, np.dstack([u, v])), "nv21": (y, np.dstack([v, u])), "i420": (y, u, v)}[form]


def to_rgb(frame, size, form, **options):
    return quern.preprocess(frame, size, input_format=form, dtype=np.uint8, **options)


@pytest.mark.parametrize("interpolation", FLAGS)
def test_resize_equals_opencv_on_random_sizes(interpolation):
    rng = np.random.default_rng(len(interpolation))
    for _ in range(600):
        channels = [(), (3,), (3,), (1,), (2,), (4,), (5,), (19,)][rng.integers(8)]
        image = noise(rng, side(rng), side(rng), *channels)
        # OpenCV has a path of its own for halving.
        size = [(n, n // 2 or 1, 2 * n, side(rng))[rng.integers(4)] for n in image.shape[:2]]
        size = tuple(size) if rng.random() < 0.3 else (side(rng), side(rng))
        actual = quern.resize(image, size, interpolation, threads=int(rng.integers(1, 4)))
        assert_same(actual, opencv_resize(image, size, interpolation), (image.shape, size))


@pytest.mark.parametrize("interpolation", FLAGS)
@pytest.mark.parametrize(
    ("shape", "size"),
    [
        ((1080, 1920, 3), (360, 640)),
        ((720, 1280, 3), (360, 640)),
        ((1, 1, 3), (300, 500)),
        ((700, 900, 1), (1, 1)),
        ((2, 70000, 3), (5, 3)),
        ((70000, 2, 3), (3, 5)),
        ((3, 5, 2), (2, 70000)),
        ((9, 7, 128), (4, 11)),
        # Every weight is half way between two steps.
        ((3, 3, 3), (768, 768)),
    ],
)
def test_resize_equals_opencv_at_the_extremes(shape, size, interpolation):
    image = noise(np.random.default_rng(0), *shape)
    assert_same(quern.resize(image, size, interpolation), opencv_resize(image, size, interpolation))


@pytest.mark.parametrize("form", CODES)
def test_a_frame_equals_opencvs_steps(form):
    rng = np.random.default_rng(0)
    for _ in range(60):
        frame = noise(rng, 3 * side(rng), 2 * side(rng))
        turns, mirror, size = int(rng.integers(4)), bool(rng.integers(2)), side(rng)
        interpolation = str(rng.choice(list(FLAGS)))
        rgb = cv2.cvtColor(frame.copy(), CODES[form])
        options = {"fit": "letterbox", "rotation": 90 * turns}
        top, left, height, width = quern.preprocess_placement(rgb.shape, size, **options)
        upright = np.rot90(rgb, -turns)[:, :: -1 if mirror else 1].copy()
        expected = np.full((size, size, 3), 114, np.uint8)
        expected[top : top + height, left : left + width] = opencv_resize(
            upright, (height, width), interpolation
        )
        options |= {"mirror": mirror, "interpolation": interpolation, "fill": 114}
        actual = quern.preprocess(frame, size, input_format=form, threads=2, **options)
        assert_same(actual, expected / np.float32(255), (frame.shape, size, options))
        assert_same(quern.preprocess(rgb, size, **options), actual)


@pytest.mark.parametrize("form", CODES)
def test_odd_sizes_are_a_crop_of_even_ones(form):
    rng = np.random.default_rng(0)
    y, u, v = noise(rng, 70, 90), noise(rng, 35, 45), noise(rng, 35, 45)
    rgb = to_rgb(as_planes(y, u, v, form), y.shape, form)
    for height, width in (69, 90), (70, 89), (69, 89):
        frame = as_planes(y[:height, :width], u, v, form)
        for rotation in 0, 90, 180, -90:
            upright = np.rot90(rgb[:height, :width], -rotation // 90)[:, ::-1]
            actual = quern.timm_preprocess(
                frame, 32, 0.9, input_format=form, rotation=rotation, mirror=True
            )
            assert_same(actual, quern.timm_preprocess(upright, 32, 0.9))


@pytest.mark.parametrize(
    ("matrix", "span", "red", "blue", "bound"),
    [
        ("bt601", "limited", 0.299, 0.114, 1),
        ("bt601", "full", 0.299, 0.114, 0.501),
        ("bt709", "limited", 0.2126, 0.0722, 0.501),
        ("bt709", "full", 0.2126, 0.0722, 0.501),
    ],
)
def test_colours_follow_the_standards(matrix, span, red, blue, bound):
    """Every U and V, by the inverse of the standard's encoder."""
    u, v = np.indices((256, 256), np.uint8)
    y = noise(np.random.default_rng(0), 512, 512)
    luma = np.array([red, 1 - red - blue, blue])
    encoder = np.array(
        [luma, ([0, 0, 1] - luma) / (2 - 2 * blue), ([1, 0, 0] - luma) / (2 - 2 * red)]
    )
    black, ranges = (16, [219, 224, 224]) if span == "limited" else (0, 255)
    yuv = np.dstack([y.clip(black), *(plane.repeat(2, 0).repeat(2, 1) for plane in (u, v))])
    exact = 255 * ((yuv - np.array([black, 128, 128])) / ranges) @ np.linalg.inv(encoder).T
    actual = to_rgb((y, u, v), 512, "i420", yuv_matrix=matrix, yuv_range=span)
    assert np.abs(actual - exact.clip(0, 255)).max() <= bound


def test_awkward_frames():
    frame = noise(np.random.default_rng(0), 30, 42).copy()
    for form in CODES:
        check_forms(lambda x, form=form, **out: to_rgb(x, 9, form, **out), frame)
    check_forms(lambda x, **out: to_rgb([frame[:20], x], 9, "nv21", **out), frame[20:])
    assert_same(to_rgb([frame[:20], frame[20:]], 9, "nv12"), to_rgb(frame, 9, "nv12"))


PLANE = np.zeros((6, 6), np.uint8)


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (PLANE[:5], {}, "both even"),
        (PLANE[:, :5], {}, "both even"),
        (PLANE[:0], {}, "both even"),
        ((PLANE,), {}, "2 planes"),
        ((PLANE[:0], PLANE[:0]), {}, "at least 1 by 1"),
        ((PLANE, PLANE), {}, r"image\[1\] must be of shape \(3, 6\) or \(3, 3, 2\)"),
        (PLANE, {"input_order": "rgb"}, "input_order"),
        (PLANE, {"rotation": 45}, "multiple of 90"),
        (PLANE, {"yuv_matrix": "bt2020"}, "'bt601' or 'bt709'"),
    ],
)
def test_refusals(frame, options, message):
    with pytest.raises(ValueError, match=message):
        to_rgb(frame, 4, "nv12", **options)
