"""Makes the examples' inputs, and reads their pictures."""

import struct

import numpy as np
from PIL import Image
from scipy import ndimage


def wav(samples, rate=16000, format_size=16, before_data=b"", size=None, after_data=b""):
    """Mono int16, with a `fmt ` chunk of 16, 18 or 40 bytes."""
    pcm_guid = bytes.fromhex("0100000000001000800000aa00389b71")
    extension = {16: b"", 18: bytes(2), 40: struct.pack("<HHI", 22, 16, 4) + pcm_guid}[format_size]
    tag = 0xFFFE if format_size == 40 else 1
    body = b"WAVEfmt " + struct.pack("<IHHIIHH", format_size, tag, 1, rate, 2 * rate, 2, 16)
    body += (
        extension
        + before_data
        + b"data"
        + struct.pack("<I", samples.nbytes if size is None else size)
    )
    body += samples.tobytes() + after_data
    return b"RIFF" + struct.pack("<I", len(body) if size is None else size) + body


def turned(image, orientation):
    """What a camera stores of a scene, and the EXIF data that says so."""
    flip = Image.Transpose
    stored = {
        2: flip.FLIP_LEFT_RIGHT,
        3: flip.ROTATE_180,
        4: flip.FLIP_TOP_BOTTOM,
        5: flip.TRANSPOSE,
        6: flip.ROTATE_90,
        7: flip.TRANSVERSE,
        8: flip.ROTATE_270,
    }
    exif = Image.Exif()
    exif[0x0112] = orientation
    return image.transpose(stored[orientation]), exif


def see_through(image, mode):
    """The image with its left half transparent over black, and how that looks on white."""
    left = (0, 0, image.width // 2, image.height)
    stored, seen = image.convert("RGBA"), image.convert("RGB")
    stored.paste((0, 0, 0, 0), left)
    seen.paste("white", left)
    return stored.quantize() if mode == "P" else stored.convert(mode), seen


def relief(image):
    """What the demo makes of a picture, before rounding."""
    blurred = np.asarray(image.convert("RGB"), float) * 2 / 255 - 1
    for axis in (0, 1):
        blurred = ndimage.correlate1d(blurred, np.array([1, 4, 6, 4, 1]) / 16, axis, mode="mirror")
    mask = np.array([[-2, -1, 0], [-1, 0, 1], [0, 1, 2]]) / 4
    slope = ndimage.correlate(blurred.sum(axis=2), mask, mode="constant")
    return np.tanh(blurred + slope[..., None]) * 127.5 + 127.5


class Plot:
    """A spectrogram's picture, in its parts."""

    LEFT, TOP, BOTTOM = 64, 64, 60

    def __init__(self, path):
        picture = np.asarray(Image.open(path), dtype=np.int64)
        white, black = (picture == 255).all(axis=2), (picture == 0).all(axis=2)
        width = white[self.TOP, self.LEFT :].argmax()
        self.pixels = picture[self.TOP : -self.BOTTOM, self.LEFT : self.LEFT + width]
        self.caption = black[:30]
        # In pixels from the origin.
        self.time_ticks = np.flatnonzero(black[-self.BOTTOM, self.LEFT : self.LEFT + width])
        self.frequency_ticks = np.flatnonzero(black[self.TOP : -self.BOTTOM, self.LEFT - 1][::-1])
