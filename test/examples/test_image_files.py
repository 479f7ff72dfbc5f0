"""An image file gives the picture that a viewer shows, or a message: in C, and in resnet18.py."""

import struct
import sys
from pathlib import Path

import numpy as np
import pytest
from files import relief, see_through, turned, wav
from PIL import Image

sys.path.append(str(Path(__file__).parents[2] / "examples"))

import resnet18

# Few colours, in blocks that JPEG codes apart, so that every format keeps them.
LEVELS = np.arange(6 * 3, dtype=np.uint8).reshape(2, 3, 3) * 14
COLOUR = Image.fromarray(LEVELS.repeat(16, axis=0).repeat(16, axis=1))
GREY = COLOUR.convert("L")
DEEP = Image.fromarray(np.asarray(GREY).astype(np.uint16) * 256 + 128)
BEST = {"quality": 100, "subsampling": 0}


def with_orientation(orientation):
    stored, exif = turned(COLOUR, orientation)
    return stored, COLOUR, {"exif": exif, **BEST}


# For each file's name: what is saved, what it shows, and the options of Pillow's writer.
BOTH_READ = {
    **{f"plain.{suffix}": (COLOUR, COLOUR, BEST) for suffix in ["png", "jpg", "bmp", "gif", "ppm"]},
    **{f"grey.{suffix}": (GREY, GREY, BEST) for suffix in ["png", "jpg", "pgm"]},
    **{f"palette.{suffix}": (COLOUR.quantize(), COLOUR, {}) for suffix in ["png", "bmp"]},
    **{f"turned-{code}.jpg": with_orientation(code) for code in range(2, 9)},
    "turned.png": with_orientation(6),
    "progressive.jpg": (COLOUR, COLOUR, {"progressive": True, **BEST}),
    "cmyk.jpg": (COLOUR.convert("CMYK"), COLOUR, BEST),
    "one-bit.png": (GREY.convert("1"), GREY.convert("1"), {}),
    "deep.png": (DEEP, GREY, {}),
    "alpha.png": (*see_through(COLOUR, "RGBA"), {}),
    "grey-alpha.png": (*see_through(GREY, "LA"), {}),
    "palette-alpha.png": (*see_through(COLOUR, "P"), {}),
    "alpha.gif": (*see_through(COLOUR, "RGBA"), {}),
}
PYTHON_READS = {
    **{f"plain.{suffix}": (COLOUR, COLOUR, {}) for suffix in ["tif", "tga", "jp2"]},
    "plain.webp": (COLOUR, COLOUR, {"lossless": True}),
    "plain.avif": (COLOUR, COLOUR, {"quality": 100, "subsampling": "4:4:4"}),
    "turned.tif": (turned(COLOUR, 6)[0], COLOUR, {"exif": turned(COLOUR, 6)[1]}),
    "cmyk.tif": (COLOUR.convert("CMYK"), COLOUR, {}),
    "deep.tif": (DEEP, GREY, {}),
    "deep.pgm": (DEEP, GREY, {}),
}
NEITHER_READS = {
    "float.tif": (Image.fromarray(np.asarray(GREY) / np.float32(255)), "mode F"),
    "float.pfm": (GREY.convert("F"), "mode F"),
    "integer.tif": (DEEP.convert("I"), "mode I"),
    "plain.pcx": (COLOUR, "cannot be read as any of JPEG, PNG"),
}


@pytest.fixture
def demo(example, tmp_path):
    """The demo's relief of an image, or with `fails=True` its message."""
    (tmp_path / "in.wav").write_bytes(wav(np.zeros(512, np.int16)))
    folder = tmp_path / "out"
    folder.mkdir()

    def run(path, fails=False):
        output = example("demo", tmp_path / "in.wav", path, folder, fails=fails)
        if fails:
            assert output.startswith(f"{path}: ")
            assert list(folder.iterdir()) == []
            return output
        return np.asarray(Image.open(folder / "relief.png"), dtype=int)

    return run


@pytest.fixture
def saved(tmp_path):
    def save(name):
        stored, _, options = (BOTH_READ | PYTHON_READS)[name]
        stored.save(tmp_path / name, **options)
        return tmp_path / name

    return save


def rounding_of(name):
    """A lossy format rounds as it converts the colours."""
    return 2 if name.endswith(("jpg", "avif")) else 0


@pytest.mark.parametrize("name", BOTH_READ)
def test_c_reads(demo, saved, name):
    # The relief's filters sum three channels, and so may triple an error.
    difference = demo(saved(name)) - relief(BOTH_READ[name][1])
    assert np.abs(difference).max() < 0.51 + 3 * rounding_of(name)


@pytest.mark.parametrize("name", BOTH_READ | PYTHON_READS)
def test_python_reads(saved, name):
    seen = (BOTH_READ | PYTHON_READS)[name][1].convert("RGB")
    photo = np.asarray(resnet18.read_photo(saved(name)), dtype=int)
    np.testing.assert_allclose(photo, np.asarray(seen), 0, rounding_of(name))


def test_python_reads_a_12_bit_tiff(tmp_path):
    # Width, height, bits, black is 0, the strip's offset and its size.
    tags = {256: 2, 257: 1, 258: 12, 262: 1, 273: 8, 279: 3}
    entries = b"".join(struct.pack("<HHII", tag, 3, 1, value) for tag, value in tags.items())
    content = b"II*\0\x0c\0\0\0" + b"\xff\xf8\x00\0" + b"\6\0" + entries + bytes(4)
    (tmp_path / "a.tif").write_bytes(content)
    assert np.asarray(resnet18.read_photo(tmp_path / "a.tif"))[0, :, 0].tolist() == [255, 128]


@pytest.mark.parametrize("name", PYTHON_READS)
def test_c_names_the_formats_that_it_reads(demo, saved, name):
    assert "not a PNG, JPEG, BMP, GIF or 8-bit PNM file" in demo(saved(name), fails=True)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"P5 512 512 65535\n" + b"\x80\x00" * 512 * 512, "8-bit PNM"),
        (b"P6 2 2 1023\n" + b"\x02\x00" * 12, "8-bit PNM"),
        (b"P5 2 2 15\n" + b"\x08" * 4, "largest value is not 255"),
        (b"P5 0 0 255\n", "damaged"),
    ],
    ids=["16 bits", "10 bits", "4 bits", "no pixels"],
)
def test_c_refuses_a_pnm_that_stb_would_misread(demo, tmp_path, content, message):
    (tmp_path / "a.pnm").write_bytes(content)
    assert message in demo(tmp_path / "a.pnm", fails=True)


@pytest.mark.parametrize("name", NEITHER_READS)
def test_neither_reads(demo, tmp_path, name):
    image, message = NEITHER_READS[name]
    image.save(tmp_path / name)
    assert "Convert it to PNG" in demo(tmp_path / name, fails=True)
    with pytest.raises(ValueError, match=f"{name}: {message}"):
        resnet18.load_photo(tmp_path / name)


@pytest.mark.parametrize("suffix", ["png", "jpg", "bmp", "gif", "ppm"])
def test_a_cut_file(demo, samples, tmp_path, suffix):
    path = tmp_path / f"cut.{suffix}"
    Image.open(samples / "cat.png").save(path)
    path.write_bytes(path.read_bytes()[:-100])
    assert "cut short" in demo(path, fails=True)
    with pytest.raises(ValueError, match=f"cut.{suffix}: .*truncated"):
        resnet18.load_photo(path)
