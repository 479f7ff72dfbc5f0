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


def compare(work: str, image: Array, masks: list[Array], target: float) -> list[float]:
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
    times = time_in_turns(calls, 15)
    assert cv2.norm(ours, theirs, cv2.NORM_INF) <= (1 if image.dtype == np.uint8 else 1e-3)
    kind = "u8" if image.dtype == np.uint8 else "f32"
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
    for image in images:
        for n in (5, 11):
            compare(f"Separable {n}x{n}", image, [weights(n), weights(n)], 1.5)
            # OpenCV has faster paths for symmetric masks.
            bell = cv2.getGaussianKernel(n, n / 5, cv2.CV_32F).ravel()
            compare(f"Separable Gaussian {n}x{n}", image, [bell, bell], 1.5)


if __name__ == "__main__":
    main()
