"""Every Pillow mode, in every call that takes images."""

from functools import partial
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import quern

PHOTO = Image.open(Path(__file__).parents[2] / "examples/data/cat.png").convert("RGB")
PHOTO = PHOTO.resize((23, 17))
DEEP = [mode for mode in Image.MODES if mode[0] in "IF"]


def pictures():
    """Each 8-bit image by name, with the colours that it shows."""
    clear = PHOTO.copy()
    clear.putalpha(PHOTO.getchannel("G"))
    made = {mode: PHOTO.convert(mode) for mode in Image.MODES if mode not in [*DEEP, "La"]}
    made |= {"RGBA": clear, "LA": clear.convert("LA"), "RGBa": clear.convert("RGBa")}
    made |= {"La": made["LA"].convert("La"), "P, clear": clear.quantize()}
    made["PA"].putalpha(clear.getchannel("A"))
    for mode in "P", "L", "RGB":
        made[f"{mode}, keyed"] = keyed = made[mode].copy()
        keyed.info["transparency"] = keyed.getpixel((0, 0))
    steps = {"La": "LA", "LAB": "RGB"}
    return {
        name: (image, image.convert(steps.get(name, "RGBA")).convert("RGBA"))
        for name, image in made.items()
    }


PICTURES = pictures()
BY_BAND = [
    partial(quern.resize, size=(9, 30)),
    partial(quern.filter2d, mask=[[0.5, 0.25]]),
    partial(quern.separable_filter2d, vertical=[0.5, 0.5], horizontal=[1]),
    partial(quern.convert, dtype=np.float32),
]
BY_COLOUR = [
    partial(quern.timm_preprocess, size=8, crop_pct=0.9),
    *(partial(quern.preprocess, size=8, output_order=order) for order in ("rgb", "bgra", "grey")),
]


def test_a_red_palette_image_is_red():
    red = Image.new("RGB", (4, 4), (255, 0, 0)).convert("P")
    assert quern.preprocess(red, 1, divisor=1).tolist() == [[[255, 0, 0]]]
    assert quern.preprocess(red, 1, divisor=1, input_order="rgb").tolist() == [[[255, 0, 0]]]
    assert quern.preprocess(np.asarray(red), 1, divisor=1).tolist() == [[[15, 15, 15]]]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", PICTURES)
def test_preprocessing_sees_the_colours(name):
    image, shown = PICTURES[name]
    for call in BY_COLOUR:
        np.testing.assert_array_equal(call(image), call(np.asarray(shown)), strict=True)


@pytest.mark.parametrize("name", sorted(PICTURES.keys() - {"LAB"}))
def test_other_calls_see_bands_of_intensities(name):
    image, _ = PICTURES[name]
    modes = {"1": "L", "P": "RGB", "PA": "RGBA", "P, clear": "RGBA", "P, keyed": "RGBA"}
    bands = np.asarray(image.convert(modes[name]) if name in modes else image)
    for call in BY_BAND:
        np.testing.assert_array_equal(call(image), call(bands), strict=True)


@pytest.mark.parametrize("mode", ["CMYK", "HSV", "YCbCr", "RGBa", "La"])
def test_a_resize_in_another_colour_space_is_pillows(mode):
    image, _ = PICTURES[mode]
    np.testing.assert_array_equal(quern.resize(image, (9, 30)), np.asarray(image.resize((30, 9))))


def test_signed_bands_are_refused():
    for call in BY_BAND:
        with pytest.raises(ValueError, match=r"mode 'LAB': pass \w+.convert\('RGB'\)"):
            call(PICTURES["LAB"][0])


@pytest.mark.parametrize("mode", DEEP)
def test_deep_modes_are_never_clipped(mode):
    image = Image.new(mode, (4, 3), 13107)
    filters = BY_BAND[1:3]
    for call in [BY_BAND[0], *BY_COLOUR, *(filters if mode == "I" else [])]:
        with pytest.raises(TypeError, match=f"mode '{mode}': pass quern.convert"):
            call(image)
    assert (quern.resize(quern.convert(image, "uint8", 255 / 65535), 2) == 51).all()
    if mode != "I":
        assert (quern.filter2d(image, [[1]]) == 13107).all()
