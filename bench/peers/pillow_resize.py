"""Resize and preprocess, beside Pillow and Pillow-SIMD, and how their cost grows up to 8K.

Pillow cannot resize into an existing image, so its times include allocating the small result.
They leave out making its image from an array.
"""

import importlib
import os
import sys
from collections.abc import Callable
from functools import partial
from types import ModuleType
from unittest.mock import patch

import numpy as np
import PIL
from PIL import Image

import quern
from compare import report, time_in_turns
from quern.typing import Array
from samples import tiled_photo

PEER = f"Pillow {PIL.__version__}"
MEAN = np.array([0.485, 0.456, 0.406], np.float32)[:, None, None]
DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)[:, None, None]


def load_pillow_simd(folder: str) -> ModuleType:
    """Its package is called PIL too, so Pillow's modules are hidden while it loads."""
    others = {name: module for name, module in sys.modules.items() if not name.startswith("PIL")}
    with patch.dict(sys.modules, others, clear=True), patch("sys.path", [folder, *sys.path]):
        return importlib.import_module("PIL.Image")


def compare_resize(
    pillow: ModuleType, image: Array, width: int, height: int, target: float | None = None
) -> None:
    picture = pillow.fromarray(image)
    out = np.empty((height, width, *image.shape[2:]), np.uint8)
    theirs = partial(picture.resize, (width, height), pillow.Resampling.BICUBIC)
    times = time_in_turns([partial(quern.resize, image, (height, width), out=out), theirs], 15)
    errors = np.abs(np.asarray(theirs()).astype(int) - out)
    peer = PEER
    if pillow is Image:
        assert not errors.any()
    else:
        changed = errors.any(axis=2).mean()
        peer = (
            f"Pillow-SIMD {pillow.__version__}, which changes {changed:.1%} of the pixels"
            f" by up to {errors.max()}"
        )
    work = f"Bicubic resize, {picture.width}x{picture.height} {picture.mode} to {width}x{height}"
    report(work, peer, times[0], times[1], target)


def pillow_transform(picture: Image.Image, out: Array) -> None:
    """timm's transform for resnet18.a1_in1k, in NumPy's fastest form of it."""
    width, height = (int(235 * side / min(picture.size)) for side in picture.size)
    left, top = round((width - 224) / 2), round((height - 224) / 2)
    resized = picture.resize((width, height), Image.Resampling.BICUBIC)
    out[...] = np.asarray(resized.crop((left, top, left + 224, top + 224))).transpose(2, 0, 1)
    out /= 255
    out -= MEAN
    out /= DEVIATION


def compare_transform(width: int, height: int, turns: int) -> None:
    image = tiled_photo(width, height)
    ours, theirs = np.empty((2, 3, 224, 224), np.float32)
    calls: list[Callable[[], object]] = [
        partial(quern.timm_preprocess, image, 224, 0.95, out=ours),
        partial(pillow_transform, Image.fromarray(image), theirs),
    ]
    times = time_in_turns(calls, turns)
    np.testing.assert_array_equal(ours, theirs)
    report(
        f"Photo of {width}x{height} to ResNet's input", f"{PEER} and NumPy", times[0], times[1], 10
    )


def main() -> None:
    full_hd = tiled_photo(1920, 1080)
    compare_resize(Image, full_hd, 417, 235, 8)
    # tools/dev bench installs it there, on x86.
    if folder := os.environ.get("QUERN_PILLOW_SIMD"):
        compare_resize(load_pillow_simd(folder), full_hd, 417, 235)
    compare_resize(Image, full_hd[..., 1].copy(), 417, 235)
    compare_resize(Image, tiled_photo(1170, 2532), 235, 508)
    compare_resize(Image, tiled_photo(640, 360), 1280, 720)
    compare_transform(500, 375, 21)
    compare_transform(1920, 1080, 15)
    compare_transform(4032, 3024, 5)


if __name__ == "__main__":
    main()
