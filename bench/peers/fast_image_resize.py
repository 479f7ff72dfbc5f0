"""Resize beside fast_image_resize, the Rust library, which has 16-bit weights.

It takes the vertical pass first, which is the cheaper order, where Quern must follow Pillow's.
Both sides write to an existing image, and neither multiplies by alpha.
"""

import importlib.metadata
import statistics
from functools import partial

import cykooz_resizer as fir
import numpy as np

import quern
from compare import is_chosen, report, time_in_turns
from samples import tiled_photo

PEER = f"fast_image_resize, in cykooz.resizer {importlib.metadata.version('cykooz.resizer')}"
FILTERS = {
    "bicubic": fir.FilterType.catmull_rom,
    "bilinear": fir.FilterType.bilinear,
    "lanczos": fir.FilterType.lanczos3,
}
MODES = {"L": fir.PixelType.U8, "RGB": fir.PixelType.U8x3, "RGBA": fir.PixelType.U8x4}
# The input's width, height and mode, and the output's width and height.
CASES = [
    (1920, 1080, "RGB", 224, 224),
    (1920, 1080, "RGB", 417, 235),
    (1920, 1080, "RGB", 640, 360),
    (1920, 1080, "RGB", 1280, 720),
    (1920, 1080, "L", 417, 235),
    (1920, 1080, "RGBA", 417, 235),
    (4032, 3024, "RGB", 313, 235),
    (1170, 2532, "RGB", 235, 508),
    (500, 375, "RGB", 313, 235),
    (640, 360, "RGB", 1280, 720),
]


def compare(interpolation: str, case: tuple[int, int, str, int, int]) -> list[list[float]]:
    """Quern's time and the peer's, unless the case is not chosen."""
    width, height, mode, new_width, new_height = case
    work = f"{interpolation.title()} resize, {width}x{height} {mode} to {new_width}x{new_height}"
    if not is_chosen(work):
        return []
    image = tiled_photo(width, height)[..., [0, 1, 2, 1][: len(mode)]].copy()
    ours = np.empty((new_height, new_width, len(mode)), np.uint8)
    source = fir.ImageData(width, height, MODES[mode], image.tobytes())
    theirs = fir.ImageData(new_width, new_height, MODES[mode])
    options = fir.ResizeOptions(fir.ResizeAlg.convolution(FILTERS[interpolation]), use_alpha=False)
    times = time_in_turns(
        [
            partial(quern.resize, image, (new_height, new_width), interpolation, out=ours),
            partial(fir.Resizer().resize, source, theirs, options),
        ],
        9,
    )
    # The order of the passes matters most where the first one overshoots, and is clipped.
    errors = np.abs(np.frombuffer(theirs.get_buffer(), np.uint8) - ours.ravel().astype(int))
    assert np.mean(errors > 1) < 0.01
    report(work, PEER, times[0], times[1])
    return [times]


def main() -> None:
    pairs = [
        times for kind in ("bicubic", "bilinear") for case in CASES for times in compare(kind, case)
    ]
    if pairs:
        ours, theirs = map(statistics.geometric_mean, zip(*pairs, strict=True))
        work = f"Bicubic and bilinear resize, geometric mean of {len(pairs)}"
        report(work, PEER, ours, theirs, 1.05)
    compare("lanczos", CASES[1])


if __name__ == "__main__":
    main()
