"""Timing against a deadline, so that a slow machine takes no longer than a fast one."""

import math
from collections.abc import Callable
from time import perf_counter

# Long enough for any clock, and short enough that some batches are never interrupted.
BATCH_SECONDS = 0.002


def best_seconds(call: Callable[[], object], deadline: float) -> float:
    """The least time of one call, over batches until `perf_counter()` reaches the deadline.

    The first call packs weights and touches pages, so it does not count, and a second always runs.
    """
    call()
    best, calls = math.inf, 1
    while True:
        start = perf_counter()
        for _ in range(calls):
            call()
        end = perf_counter()
        best = min(best, max(end - start, 1e-9) / calls)
        calls = math.ceil(BATCH_SECONDS / best)
        if end + calls * best > deadline:
            return best


class Schedule:
    """Shares some seconds among steps. One that runs late shortens the rest."""

    def __init__(self, seconds: float, steps: int) -> None:
        self.end = perf_counter() + seconds
        self.steps = steps

    def seconds_left(self) -> float:
        return self.end - perf_counter()

    def next_deadline(self) -> float:
        share = self.seconds_left() / self.steps
        self.steps -= 1
        return perf_counter() + share
