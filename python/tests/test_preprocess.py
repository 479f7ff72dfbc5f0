"""Resize and preprocess.

Parity was established with Pillow 13.0.0. `timm_transform` does with Pillow and NumPy what the
sources of timm 1.0.32 and torchvision 0.29.2 do, which would need PyTorch to run.
"""

import math
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from arrays import check_forms
from PIL import Image

import quern

CAT = np.asarray(Image.open(Path(__file__).parents[2] / "examples/data/cat.png").convert("RGB"))
MEAN = np.float32([0.485, 0.456, 0.406])
DEVIATION = np.float32([0.229, 0.224, 0.225])


def noise(rng, *shape):
    """Often black and white alone, which overshoots, and with an odd stride."""
    pixels = rng.integers(0, 256, (shape[0], shape[1] + 3, *shape[2:]), np.uint8)
    return (pixels if rng.random() < 0.5 else pixels // 128 * 255)[:, 1:-2]


def side(rng):
    return int(rng.integers(1, rng.choice([3, 20, 100, 400]), endpoint=True))


def pillow_resize(image, size, interpolation="bicubic"):
    if image.ndim == 3 and image.shape[2] != 3:
        planes = image.transpose(2, 0, 1)
        return np.dstack([pillow_resize(plane, size, interpolation) for plane in planes])
    resample = Image.Resampling[interpolation.upper()]
    return np.asarray(Image.fromarray(image).resize(size[::-1], resample))


def timm_transform(image, size, box, fit="crop", interpolation="bicubic", fill=0):
    """The pixels, before they are normalised."""
    sides = image.shape[:2]
    if fit == "stretch":
        resized = box
    elif fit == "crop" and box[0] == box[1]:
        resized = [int(box[0] * n / min(sides)) for n in sides]
    else:
        ratio = (min if fit == "crop" else max)(sides[0] / box[0], sides[1] / box[1])
        resized = [max(round(n / ratio), 1) for n in sides]
    picture = Image.fromarray(pillow_resize(image, tuple(resized), interpolation))
    top, left = (
        -round((have - want) / 2) if have > want else (want - have) // 2
        for have, want in zip(resized, size, strict=True)
    )
    canvas = Image.new(picture.mode, size[::-1], fill)
    canvas.paste(picture, (left, top))
    return np.asarray(canvas), (top, left, *resized)


def normalised(pixels):
    return (pixels.astype(np.float32) / 255 - MEAN) / DEVIATION


def assert_same(actual, expected, note=""):
    np.testing.assert_array_equal(actual, expected, strict=True, err_msg=str(note))


@pytest.mark.parametrize("interpolation", ["bilinear", "bicubic", "lanczos"])
def test_resize_equals_pillow_on_random_sizes(interpolation):
    rng = np.random.default_rng(len(interpolation))
    for _ in range(400):
        channels = [(), (3,), (3,), (1,), (2,), (4,)][rng.integers(6)]
        image = noise(rng, side(rng), side(rng), *channels)
        size = tuple(n if rng.random() < 0.1 else side(rng) for n in image.shape[:2])
        actual = quern.resize(image, size, interpolation, threads=int(rng.integers(1, 4)))
        assert_same(actual, pillow_resize(image, size, interpolation), (image.shape, size))


@pytest.mark.parametrize(
    ("shape", "size"),
    [
        ((1080, 1920), (235, 417)),
        ((2532, 1170), (508, 235)),
        ((1, 1), (300, 500)),
        ((700, 900), (1, 1)),
        ((2, 70000), (5, 3)),
        ((70000, 2), (3, 5)),
        ((3, 5), (2, 70000)),
        ((5000, 3), (5001, 2)),
        # The height shrinks by twice as much as the width, and then by one more.
        ((60, 40), (40, 30)),
        ((61, 40), (40, 30)),
    ],
)
@pytest.mark.parametrize("interpolation", ["bicubic", "lanczos"])
def test_resize_equals_pillow_at_the_extremes(shape, size, interpolation):
    image = noise(np.random.default_rng(0), *shape, 3)
    assert_same(quern.resize(image, size, interpolation), pillow_resize(image, size, interpolation))


def test_either_pass_order_can_be_forced():
    height, width = CAT.shape[:2]
    for size in (50, 70), (20, width - 9):
        across = pillow_resize(pillow_resize(CAT, (height, size[1])), size)
        down = pillow_resize(pillow_resize(CAT, (size[0], width)), size)
        assert (across != down).any()
        assert_same(quern.resize(CAT, size, pass_order="horizontal_first"), across)
        assert_same(quern.resize(CAT, size, pass_order="vertical_first"), down)


@pytest.mark.parametrize(("size", "crop_pct"), [(224, 0.95), (224, 0.875), (288, 1.0)])
def test_timm_preprocess_is_exact(size, crop_pct):
    box = (math.floor(size / crop_pct),) * 2
    tall = noise(np.random.default_rng(0), 1266, 585, 3)
    for photo in CAT, CAT.transpose(1, 0, 2), CAT[:37, :52], CAT[:235, :238], tall:
        expected = normalised(timm_transform(photo, (size, size), box)[0])
        assert_same(quern.timm_preprocess(photo, size, crop_pct), expected.transpose(2, 0, 1))
        bgr = photo[..., ::-1]
        actual = quern.timm_preprocess(bgr, size, crop_pct, input_order="bgr", layout="nhwc")
        assert_same(actual, expected)


@pytest.mark.parametrize("crop_pct", [0.5, 0.875, 0.9, 0.96, 1, 1.15])
@pytest.mark.parametrize("size", [(32, 32), (33, 33), (24, 40), (41, 24)])
def test_timms_input_sizes_and_crops(size, crop_pct):
    box = tuple(math.floor(n / crop_pct) for n in size)
    # timm passes no interpolation to its ResizeKeepRatio, which serves a box that is not square.
    interpolation = "bicubic" if box[0] == box[1] else "bilinear"
    for photo in CAT[:90, :131], CAT[:131, :90], CAT[:20, :21]:
        pixels, _ = timm_transform(photo, size, box, interpolation=interpolation)
        expected = normalised(pixels).transpose(2, 0, 1)
        assert_same(quern.timm_preprocess(photo, [3, *size], crop_pct), expected)


@pytest.mark.parametrize("interpolation", ["bilinear", "bicubic"])
def test_timms_border_mode_pads_with_the_mean(interpolation):
    fill = tuple(round(255 * float(value)) for value in MEAN)
    expected = normalised(
        timm_transform(CAT, (40, 40), (42, 42), "letterbox", interpolation, fill)[0]
    )
    options = {"resize": 42, "interpolation": interpolation, "mean": MEAN, "deviation": DEVIATION}
    assert_same(quern.preprocess(CAT, 40, fit="letterbox_mean", **options), expected)


@pytest.mark.parametrize("fit", ["crop", "letterbox", "stretch"])
def test_fits_equal_timm_on_random_sizes(fit):
    rng = np.random.default_rng(len(fit))
    for _ in range(150):
        image = noise(rng, side(rng), side(rng), 3)
        size = tuple(rng.integers(1, 50, 2).tolist())
        box = [size, tuple(rng.integers(1, 60, 2).tolist()), (max(size) + 3,) * 2][rng.integers(3)]
        pixels, placement = timm_transform(image, size, box, fit, "bilinear", (1, 114, 255))
        actual = quern.preprocess(
            image,
            size,
            fit=fit,
            resize=box,
            interpolation="bilinear",
            fill=(1, 114, 255),
            mean=MEAN,
            deviation=DEVIATION,
        )
        assert_same(actual, normalised(pixels), (image.shape, size, box))
        assert quern.preprocess_placement(image.shape[:2], size, fit=fit, resize=box) == placement


@pytest.mark.parametrize("size", [(300, 401), (251, 401), (333, 401), (300, 400), (300, 404)])
def test_crops_and_pads_without_a_resize(size):
    image = noise(np.random.default_rng(0), 300, 401, 3).copy()
    expected = normalised(timm_transform(image, size, (300, 401), "stretch")[0])
    options = {"fit": "stretch", "resize": (300, 401), "mean": MEAN, "deviation": DEVIATION}
    for threads in 1, 3:
        assert_same(quern.preprocess(image, size, threads=threads, **options), expected)
        planes = quern.preprocess(image, size, layout="nchw", threads=threads, **options)
        assert_same(planes, expected.transpose(2, 0, 1))


@pytest.mark.parametrize("output_order", ["rgb", "bgr", "rgba", "bgra", "grey"])
@pytest.mark.parametrize("input_order", ["rgb", "bgr", "rgba", "bgra", "grey"])
def test_channel_orders_equal_pillow(input_order, output_order):
    def arranged(picture, order):
        if order == "grey":
            return np.asarray(picture.convert("L"))[..., None]
        return np.asarray(picture.convert("RGBA"))[..., ["rgba".index(c) for c in order]]

    picture = Image.fromarray(noise(np.random.default_rng(0), 5, 1100, 4))
    picture = picture.convert({"grey": "L", "rgb": "RGB", "bgr": "RGB"}.get(input_order, "RGBA"))
    expected = arranged(picture, output_order)
    for layout, axes in ("nhwc", (0, 1, 2)), ("nchw", (2, 0, 1)):
        actual = quern.preprocess(
            arranged(picture, input_order),
            (5, 1100),
            input_order=input_order,
            output_order=output_order,
            layout=layout,
            dtype=np.uint8,
        )
        assert_same(actual, expected.transpose(axes))


@pytest.mark.parametrize("dtype", [np.float32, np.float16, ml_dtypes.bfloat16, np.uint8, np.int8])
def test_types_equal_numpy_on_every_pixel_value(dtype):
    rng = np.random.default_rng(0)
    ramp = np.arange(256, dtype=np.uint8).repeat(3).reshape(16, 16, 3)
    # In the second, every quantised value is a tie.
    cases = [(255, MEAN, DEVIATION, 0.0187), (1, 0.5, 1, 1), (255, 0.5, 0.5, 1 / 127.5)]
    cases += [(rng.uniform(1, 300), *rng.uniform(0.1, 1, (2, 3)), 0.02) for _ in range(30)]
    for divisor, mean, deviation, scale in cases:
        values = (ramp / np.float32(divisor) - np.float32(mean)) / np.float32(deviation)
        if np.dtype(dtype).itemsize == 1:
            limits = np.iinfo(dtype)
            values = (np.rint(values / np.float32(scale)) + 7).clip(limits.min, limits.max)
        options = {"divisor": divisor, "mean": mean, "deviation": deviation, "scale": scale}
        actual = quern.preprocess(ramp, 16, dtype=dtype, zero_point=7, **options)
        assert actual.tobytes() == values.astype(dtype).tobytes()


def test_awkward_arrays():
    photo = CAT[:30, :41].copy()
    check_forms(lambda x, **out: quern.resize(x, (9, 50), **out), photo)
    check_forms(lambda x, **out: quern.resize(x, 7, **out), photo[..., 0])
    check_forms(lambda x, **out: quern.preprocess(x, 20, fit="letterbox", **out), photo)
    check_forms(lambda x, **out: quern.timm_preprocess(x, 20, 0.9, **out), photo)
    assert_same(quern.resize(Image.fromarray(photo), 9), quern.resize(photo, 9))


def test_python_threads_with_different_sizes():
    photos = [CAT[: 100 + i % 3] for i in range(60)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda photo: quern.resize(photo, 31), photos))
    for photo, result in zip(photos, results, strict=True):
        assert_same(result, pillow_resize(photo, (31, 31)))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: quern.resize(CAT.astype(np.float32), 5), TypeError, "uint8"),
        (lambda: quern.resize(CAT[:0], 5), ValueError, "at least 1 by 1"),
        (lambda: quern.resize(CAT.transpose(2, 0, 1), 5), ValueError, "1 to 4"),
        (lambda: quern.resize(CAT, (5, 0)), ValueError, "size must be at least 1"),
        (lambda: quern.resize(CAT, 2**40), ValueError, "limit"),
        (lambda: quern.resize(CAT, 5, "area"), ValueError, "'bilinear', 'bicubic', 'lanczos'"),
        (lambda: quern.preprocess(CAT[..., :2], 5), ValueError, "1, 3 or 4 channels"),
        (lambda: quern.preprocess(CAT, 5, input_order="bgra"), ValueError, "4 channels"),
        (lambda: quern.preprocess(CAT, 5, mean=[1, 2]), ValueError, "3 of them"),
        (lambda: quern.preprocess(CAT, 5, deviation=0), ValueError, "deviation"),
        (lambda: quern.preprocess(CAT, 5, fill=256), ValueError, "0 to 255"),
        (lambda: quern.preprocess(CAT, 5, dtype="i1", zero_point=128), ValueError, "-128 to 127"),
        (lambda: quern.preprocess(CAT, 5, dtype=float), TypeError, "float32"),
        (lambda: quern.timm_preprocess(CAT, 224, 0), ValueError, "crop_pct"),
    ],
)
def test_refusals(call, error, message):
    with pytest.raises(error, match=message):
        call()
