"""Times Quern and its peers in turns, in one run, and prints rows of the performance table."""

import statistics
import timeit
from collections.abc import Callable, Sequence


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


def report(work: str, peer: str, ours: float, theirs: float, target: float | None = None) -> None:
    """Prints | work | peer | Quern's µs | the peer's µs | ratio | target |."""
    ratio = theirs / ours
    goal = "" if target is None else f"{target:.3g}{', missed' if ratio < target else ''} "
    print(f"| {work} | {peer} | {ours * 1e6:.5g} | {theirs * 1e6:.5g} | {ratio:.2f} | {goal}|")
