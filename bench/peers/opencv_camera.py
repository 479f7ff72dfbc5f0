"""A camera's frame to a detector's input, beside OpenCV's steps, and OpenCV's resize alone.

Every step of OpenCV's writes to an existing array, and it pads only once, before it is timed. It
resizes a frame with INTER_LINEAR, which is faster than INTER_LINEAR_EXACT and within 1 of it, and
turns the small image, not the frame.
"""

from functools import partial

import cv2
import numpy as np

import quern
from compare import is_chosen, report, require_same, time_in_turns
from quern.typing import Array
from samples import on_cache_line, tiled_photo

PEER = f"OpenCV {cv2.__version__}"
FILL = 114


class OpenCvSteps:
    """From NV12 to a letterboxed, planar f32 input from 0 to 1."""

    def __init__(self, width: int, height: int, side: int, turned: bool) -> None:
        top, left, rows, columns = quern.preprocess_placement(
            (height, width), side, fit="letterbox", rotation=90 * turned
        )
        self.rgb = np.empty((height, width, 3), np.uint8)
        self.canvas = np.full((side, side, 3), FILL, np.uint8)
        self.upright = self.canvas[top : top + rows, left : left + columns]
        self.small = np.empty((columns, rows, 3), np.uint8) if turned else self.upright
        self.settings = cv2.dnn.Image2BlobParams([1 / 255] * 3)
        self.blob = on_cache_line(np.zeros((1, 3, side, side), np.float32))

    def run(self, frame: Array) -> None:
        cv2.cvtColor(frame, cv2.COLOR_YUV2RGB_NV12, self.rgb)
        cv2.resize(self.rgb, self.small.shape[1::-1], self.small, interpolation=cv2.INTER_LINEAR)
        if self.small is not self.upright:
            cv2.rotate(self.small, cv2.ROTATE_90_CLOCKWISE, self.upright)
        cv2.dnn.blobFromImageWithParams(self.canvas, self.blob, self.settings)


def nv12_frame(width: int, height: int) -> Array:
    frame: Array = cv2.cvtColor(tiled_photo(width, height), cv2.COLOR_RGB2YUV_I420)
    frame[height:] = frame[height:].reshape(2, -1).T.reshape(-1, width)
    return frame


def compare_frame(
    width: int, height: int, side: int, turned: bool = False, target: float | None = None
) -> None:
    work = (
        f"NV12 frame of {width}x{height}{', turned,' * turned} to a letterboxed {side}x{side} f32"
    )
    if not is_chosen(work):
        return
    frame = nv12_frame(width, height)
    steps = OpenCvSteps(width, height, side, turned)
    ours = on_cache_line(steps.blob[0])
    preprocess = partial(
        quern.preprocess,
        frame,
        side,
        input_format="nv12",
        rotation=90 * turned,
        interpolation="opencv_bilinear",
        fit="letterbox",
        fill=FILL,
        layout="nchw",
        out=ours,
    )
    times = time_in_turns([preprocess, partial(steps.run, frame)], 21)
    require_same(ours, steps.blob[0], 1.01 / 255, peak=1)
    report(work, f"{PEER}'s steps", times[0], times[1], target)


def compare_resize(width: int, height: int, size: tuple[int, int], kind: str, flag: str) -> None:
    work = f"Resize as {flag}, {width}x{height} RGB to {size[0]}x{size[1]}"
    if not is_chosen(work):
        return
    image = tiled_photo(width, height)
    ours, theirs = np.empty((2, *size[::-1], 3), np.uint8)
    times = time_in_turns(
        [
            partial(quern.resize, image, size[::-1], kind, out=ours),
            partial(cv2.resize, image, size, theirs, interpolation=getattr(cv2, flag)),
        ],
        11,
    )
    np.testing.assert_array_equal(ours, theirs)
    report(work, PEER, times[0], times[1])


def main() -> None:
    cv2.setNumThreads(1)
    compare_frame(1920, 1080, 640, target=2.5)
    compare_frame(1920, 1080, 640, turned=True)
    # Shrinking by exactly 3 gives most pixels no weight. These two need more of them.
    compare_frame(1920, 1080, 416)
    compare_frame(1280, 720, 640)
    for kind, flag in (
        ("opencv_bilinear", "INTER_LINEAR_EXACT"),
        ("opencv_nearest", "INTER_NEAREST"),
    ):
        compare_resize(1920, 1080, (416, 234), kind, flag)
        compare_resize(500, 375, (640, 480), kind, flag)


if __name__ == "__main__":
    main()
