"""The 2-D filter on 1920x1080, beside OpenCV's filter2D and sepFilter2D."""

import statistics
from collections.abc import Callable
from functools import partial

import cv2
import numpy as np

import quern
from compare import report, time_in_turns
from quern.typing import Array

PEER = f"OpenCV {cv2.__version__}"
RANDOM = np.random.default_rng(0)


def weights(*shape: int) -> Array:
    """Neither symmetric nor separable, with a sum of 1."""
    values = RANDOM.uniform(-0.3, 1, shape)
    return np.float32(1 / values.sum()) * values.astype(np.float32)


def compare(
    work: str, image: Array, masks: list[Array], target: float, turns: int = 15
) -> list[float]:
    """Times a general mask, or a vertical and a horizontal one, with OpenCV's default border."""
    ours, theirs = np.empty_like(image), np.empty_like(image)
    calls: list[Callable[[], object]]
    if len(masks) == 1:
        calls = [
            partial(quern.filter2d, image, masks[0], "reflect101", out=ours),
            partial(cv2.filter2D, image, -1, masks[0], theirs),
        ]
    else:
        calls = [
            partial(quern.separable_filter2d, image, masks[0], masks[1], "reflect101", out=ours),
            partial(cv2.sepFilter2D, image, -1, masks[1], masks[0], theirs),
        ]
    times = time_in_turns(calls, turns)
    assert cv2.norm(ours, theirs, cv2.NORM_INF) <= (1e-3 if image.dtype == np.float32 else 1)
    kind = {"uint8": "u8", "uint16": "u16", "float32": "f32"}[image.dtype.name]
    report(
        f"{work}, 1920x1080 {kind}{' RGB' * (image.ndim == 3)}", PEER, times[0], times[1], target
    )
    return times


def main() -> None:
    cv2.setNumThreads(1)
    colour = RANDOM.integers(0, 256, (1080, 1920, 3), np.uint8)
    images: list[Array] = [colour[..., 0].copy(), colour[..., 0].astype(np.float32)]
    general = [
        compare(f"Filter {n}x{n}", image, [weights(n, n)], 1.2)
        for image in images
        for n in (3, 5, 7)
    ]
    ours, theirs = map(statistics.geometric_mean, zip(*general, strict=True))
    report("Filter, geometric mean of the six", PEER, ours, theirs, 2.2)
    compare("Filter 5x5", colour, [weights(5, 5)], 1.2)
    # From 12x12 on, OpenCV goes through the FFT.
    deep = RANDOM.integers(0, 65536, (1080, 1920), np.uint16)
    for image, sides in (images[0], (15, 31, 63)), (images[1], (19, 31, 63)), (deep, (31,)):
        for n in sides:
            compare(f"Filter {n}x{n}", image, [weights(n, n)], 1, turns=5)
    compare("Filter 63x63", colour, [weights(63, 63)], 1, turns=3)
    for image in images:
        for n in (5, 11):
            compare(f"Separable {n}x{n}", image, [weights(n), weights(n)], 1.5)
    for image in (*images, colour):
        for n in (5,) if image is colour else (3, 5, 11, 31):
            # OpenCV has faster paths for symmetric masks.
            bell = cv2.getGaussianKernel(n, n / 5, cv2.CV_32F).ravel()
            compare(f"Separable Gaussian {n}x{n}", image, [bell, bell], 1.5)


if __name__ == "__main__":
    main()
