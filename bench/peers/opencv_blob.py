"""u8 interleaved to normalised planar f32, beside OpenCV's blobFromImage.

It is the form with parameters, the only one that takes an output and a scale for each channel.
"""

from functools import partial

import cv2
import numpy as np

import quern
from compare import report, time_in_turns

MEAN = np.array([0.485, 0.456, 0.406])
DEVIATION = np.array([0.229, 0.224, 0.225])


def compare(side: int) -> None:
    image = np.random.default_rng(0).integers(0, 256, (side, side, 3), np.uint8)
    scale, offset = 1 / (255 * DEVIATION), -MEAN / DEVIATION
    settings = cv2.dnn.Image2BlobParams(scale.tolist(), mean=(255 * MEAN).tolist())
    # Both sides get outputs that start on a cache line.
    theirs, converted, preprocessed = (quern.timm_preprocess(image, side, 1) for _ in range(3))
    theirs.fill(0)
    peer, *times = time_in_turns(
        [
            partial(cv2.dnn.blobFromImageWithParams, image, theirs[None], settings),
            partial(
                quern.convert, image, np.float32, scale, offset, out=converted.transpose(1, 2, 0)
            ),
            partial(quern.timm_preprocess, image, side, 1, out=preprocessed),
        ]
    )
    results = {"convert": converted, "preprocess": preprocessed}
    for (name, result), time in zip(results.items(), times, strict=True):
        np.testing.assert_allclose(result, theirs, atol=1e-5)
        work = f"u8 interleaved to normalised planar f32, {side}x{side}, by {name}"
        report(work, f"OpenCV {cv2.__version__} blobFromImageWithParams", time, peer, 3)


def main() -> None:
    cv2.setNumThreads(1)
    compare(224)
    compare(640)


if __name__ == "__main__":
    main()
