"""The rule against spills, and the few that stay."""

from collections import Counter
from typing import NamedTuple

from neon.estimates import Kernel


class Kept(NamedTuple):
    most: int
    reason: str


RADIX_16 = "16 complex values fill all 32 registers. It is still faster: see below"
KEPT = {
    ("f32_rfft", "leaves16"): Kept(5, RADIX_16),
    ("f32_rfft", "pass16"): Kept(8, RADIX_16),
    ("f32_activation", "finish_silu"): Kept(
        1, "A constant is loaded again, in over 120 instructions"
    ),
    ("f32_weighted_sum", "ukernel"): Kept(1, "The loop sets up pointers, and does no arithmetic"),
}
# What radix 16 must beat for its spills to stay: a size, with it and without it.
FFT_PLANS = [(256, [16, 16], [8, 8, 4]), (4096, [16, 16, 16], [8, 8, 8, 8])]


def spills_of(kernel: Kernel) -> Counter[str]:
    """By function."""
    counts = Counter[str]()
    for loop in kernel.loops:
        counts["ukernel" if loop.function == kernel.variant.name else loop.function] += loop.spills
    return +counts


def unexpected_spills(kernel: Kernel) -> list[str]:
    return [
        f"{count} spilling loads and stores in {function}"
        for function, count in spills_of(kernel).items()
        if count > KEPT.get((kernel.variant.family, function), Kept(0, "")).most
    ]
