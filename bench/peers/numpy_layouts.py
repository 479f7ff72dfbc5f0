"""Between NCHW and NHWC, by the calls for it and by `convert`, beside NumPy's copy.

Convert also multiplies and adds, and so has no target.
"""

from collections.abc import Callable

import numpy as np

import quern
from compare import is_chosen, report, require_same, time_in_turns
from quern.typing import Array
from samples import random_tensor

# Channels, and the side of the image. Planes of a power of two share the cache's sets.
IMAGES = [(2, 128), (3, 224), (4, 100), (5, 56), (12, 56), (16, 64), (58, 28), (64, 56), (256, 14)]
IMAGES += [(256, 64)]


def compare(work: str, move: Callable[..., Array], x: Array, axes: tuple[int, ...]) -> None:
    if not is_chosen(work):
        return
    view = x.transpose(axes)
    moved, converted, copied = (random_tensor(*view.shape) for _ in range(3))
    calls: list[Callable[[], object]] = [
        lambda: move(x, out=moved),
        lambda: quern.convert(view, np.float32, out=converted),
        lambda: np.copyto(copied, view),
    ]
    by_move, by_convert, theirs = time_in_turns(calls, 21)
    require_same(moved, copied, 0)
    require_same(converted, copied, 0)
    report(work, "NumPy", by_move, theirs, 1.5)
    report(f"{work}, by convert", "NumPy", by_convert, theirs)


def main() -> None:
    for channels, side in IMAGES:
        size = f"{channels} channels of {side}×{side}"
        planes = random_tensor(1, channels, side, side)
        compare(f"NCHW to NHWC, {size}", quern.to_nhwc, planes, (0, 2, 3, 1))
        pixels = random_tensor(1, side, side, channels)
        compare(f"NHWC to NCHW, {size}", quern.to_nchw, pixels, (0, 3, 1, 2))


if __name__ == "__main__":
    main()
