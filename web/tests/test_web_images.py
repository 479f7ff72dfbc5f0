"""Resizing and preprocessing, bit for bit against the Python package."""

import numpy as np
import pytest
from bridge import Call, assert_close, cases, integers

import quern

RGBA = integers(np.uint8, 30, 44, 4)
RGB, GREY = RGBA[..., :3], RGBA[..., 0]


@pytest.mark.parametrize(
    ("name", "call"),
    **cases(
        ("resize", Call(RGB, (17, 50))),
        ("resize", Call(GREY, (17, 9), interpolation="lanczos", pass_order="vertical_first")),
        ("resize", Call(RGBA, (40, 9), interpolation="opencv_bilinear")),
        ("preprocess", Call(RGBA, (16, 20))),
        ("preprocess", Call(GREY, (16, 20), resize=(24, 22), layout="nchw", dtype="float16")),
        (
            "preprocess",
            Call(
                RGB,
                (20, 20),
                fit="letterbox",
                fill=(1, 2, 3),
                mean=(0.1, 0.2, 0.3),
                deviation=0.5,
                output_order="bgr",
            ),
        ),
        (
            "preprocess",
            Call(
                RGBA,
                (8, 9),
                input_order="bgra",
                output_order="grey",
                rotation=90,
                mirror=True,
                divisor=1.0,
            ),
        ),
        (
            "preprocess",
            Call(RGB, (8, 9), output_order="rgba", dtype="int8", scale=0.01, zero_point=-9),
        ),
        (
            "preprocess",
            Call(GREY, (8, 9), input_format="nv12", yuv_matrix="bt709", yuv_range="full"),
        ),
        ("timm_preprocess", Call(RGB, 16, 0.875)),
        (
            "timm_preprocess",
            Call(RGBA, (16, 20), 0.9, layout="nhwc", rotation=270, dtype="bfloat16"),
        ),
    ),
)
def test_function(js, name, call):
    js.check(name, call)


def test_image_data(js):
    code = """
        const image = { data: new Uint8ClampedArray(x.data), width: 44, height: 30 };
        return [q.preprocess(image, 10), q.resize(image, 10)];
    """
    floats, pixels = js(code, x=RGBA)
    assert_close(floats, quern.preprocess(RGBA, (10, 10)))
    assert_close(pixels, quern.resize(RGBA, (10, 10)))


def test_a_video_frame_with_odd_sides(js):
    planes = integers(np.uint8, 7, 9), integers(np.uint8, 4, 5), integers(np.uint8, 4, 5)
    code = 'return q.preprocess({ data: x.data, width: 9, height: 7 }, 6, { inputFormat: "i420" })'
    y = js(code, x=np.concatenate([plane.ravel() for plane in planes]))
    assert_close(y, quern.preprocess(planes, (6, 6), input_format="i420"))


@pytest.mark.parametrize("options", [{"resize": (70, 70)}, {"fit": "letterbox", "rotation": 90}])
def test_placement(js, options):
    place = js("return q.preprocessPlacement([300, 451], [64, 48], options)", options=options)
    assert tuple(place) == quern.preprocess_placement((300, 451), (64, 48), **options)
