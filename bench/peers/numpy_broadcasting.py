"""Arithmetic in each common pattern of broadcasting, beside NumPy."""

from functools import partial

import numpy as np

import quern
from compare import is_chosen, report, require_same, time_in_turns
from samples import random_tensor

PATTERNS = [
    ("add", "a residual", (64, 384), (64, 384)),
    ("add", "a bias", (64, 384), (384,)),
    ("multiply", "one value", (64, 384), (1,)),
    ("divide", "a value a row", (384, 64), (384, 1)),
    ("multiply", "a gate", (2, 14, 14, 120), (2, 1, 1, 120)),
    ("subtract", "a mean colour", (128, 128, 3), (3,)),
    ("multiply", "a value a pixel", (128, 128, 3), (128, 128, 1)),
    ("add", "an outer sum", (200, 1), (1, 150)),
    ("subtract", "small groups", (2000, 4, 3), (2000, 1, 3)),
]


def main() -> None:
    for name, pattern, a_shape, b_shape in PATTERNS:
        if is_chosen(work := f"{name.capitalize()}, {pattern}: {list(a_shape)}, {list(b_shape)}"):
            a, b = random_tensor(*a_shape), random_tensor(*b_shape) + 2
            outputs = [random_tensor(*np.broadcast_shapes(a_shape, b_shape)) for _ in range(2)]
            calls = [
                partial(getattr(library, name), a, b, out=out)
                for library, out in zip((quern, np), outputs, strict=True)
            ]
            ours, theirs = time_in_turns(calls, 11)
            require_same(outputs[0], outputs[1], 0)
            report(work, "NumPy", ours, theirs)


if __name__ == "__main__":
    main()
