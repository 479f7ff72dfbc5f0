"""Times Quern and its peers in turns, in one run, and prints rows of the performance table."""

import json
import re
import statistics
import sys
import timeit
from collections.abc import Callable, Sequence

import numpy as np

from quern.typing import Array


def time_in_turns(calls: Sequence[Callable[[], object]], turns: int = 41) -> list[float]:
    """Median seconds of each call. A turn is one untimed call, then about 2 ms of timed ones."""
    repeats = []
    for call in calls:
        call()
        repeats.append(int(2e-3 / (timeit.timeit(call, number=3) / 3)) + 1)
    samples: list[list[float]] = [[] for _ in calls]
    for _ in range(turns):
        for call, number, times in zip(calls, repeats, samples, strict=True):
            call()
            times.append(timeit.timeit(call, number=number) / number)
    return [statistics.median(times) for times in samples]


def is_chosen(work: str) -> bool:
    """Run by hand, a script takes patterns, and does only the work that matches them all."""
    return all(re.search(pattern, work) for pattern in sys.argv[1:])


def require_same(ours: Array, theirs: Array, tolerance: float, peak: float | None = None) -> None:
    """Raises unless the two agree within `tolerance` of the peak, by default the peer's."""
    limit = tolerance * (peak or np.abs(theirs).max())
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=limit, equal_nan=False, strict=True)


def report(work: str, peer: str, ours: float, theirs: float, target: float | None = None) -> None:
    """Prints a line of JSON, with the fields of tools/performance/record.py's Row."""
    figures = {"quern_us": ours * 1e6, "peer_us": theirs * 1e6, "ratio": theirs / ours}
    if target is not None:
        figures["target"] = target
    rounded = {name: float(f"{value:.5g}") for name, value in figures.items()}
    print(json.dumps({"work": work, "peer": peer, **rounded}, ensure_ascii=False), flush=True)


def report_memory(work: str, peer: str, ours: int, theirs: int, target: float) -> None:
    """The same for bytes. A program reports only times, or only these."""
    sizes = {"quern_us": round(ours / 1e6, 1), "peer_us": round(theirs / 1e6, 1), "unit": "MB"}
    ratio = round(theirs / ours, 3)
    print(json.dumps({"work": work, "peer": peer, **sizes, "ratio": ratio, "target": target}))
