"""A core's peaks, from loops that share no code with the kernels."""

import enum
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from quern import _core
from quern._timing import Schedule, best_seconds
from quern.typing import Array

# Cores differ in how many streams keep their memory busiest.
STREAMS = (1, 2, 4, 8)
TURNS = 1 << 16


class Limit(enum.Enum):
    """What bounds a kernel's speed, and its unit. A multiply-add is two operations."""

    F32 = "f32 multiply-add", "GFLOP/s"
    INT8 = "int8 dot product", "GOP/s"
    READ = "memory read", "GB/s"
    COPY = "memory copy", "GB/s"


class Peak(NamedTuple):
    per_second: float
    method: str


class Loops(Protocol):
    """See python/src/peaks/peaks.h."""

    @property
    def name(self) -> str: ...
    def f32(self, turns: int, /) -> int: ...
    def int8(self, turns: int, /) -> int: ...
    def read(self, words: Array, streams: int, /) -> int: ...
    def copy(self, words: Array, output: Array, streams: int, /) -> None: ...


def loops_in_use() -> list[Loops]:
    """Those of the ISA that Quern picked, and then those of each of its extensions."""
    return list(vars(_core)["_PeakLoops"].in_use())


def aligned(size: int) -> Array:
    """Bytes from the start of a cache line, on pages of their own: untouched ones are shared."""
    block = np.ones(size + 64, np.uint8)
    return block[-block.ctypes.data % 64 :][:size]


def _trials(size: int) -> Iterator[tuple[Limit, str, int, Callable[[], object]]]:
    """Each way to reach a peak: its name, its work, and the call that does it."""
    every = loops_in_use()
    for loops in every:
        yield Limit.INT8, loops.name, 2 * loops.int8(1) * TURNS, partial(loops.int8, TURNS)
    loops = every[0]
    yield Limit.F32, loops.name, 2 * loops.f32(1) * TURNS, partial(loops.f32, TURNS)
    words = aligned(size).view(np.uint32)
    source, target = np.split(words, 2)
    for streams in STREAMS:
        method = f"{streams} stream{'s' * (streams > 1)}"
        yield Limit.READ, method, size, partial(loops.read, words, streams)
        yield Limit.COPY, method, size, partial(loops.copy, source, target, streams)
    yield Limit.COPY, "the C library's", size, partial(np.copyto, target, source)


def measure_peaks(seconds: float, size: int) -> dict[Limit, Peak]:
    """The best of every way. Memory's go through `size` bytes, which copies read half of."""
    trials = list(_trials(size))
    schedule = Schedule(seconds, len(trials))
    peaks = dict.fromkeys(Limit, Peak(0, ""))
    for limit, method, work, call in trials:
        peak = Peak(work / best_seconds(call, schedule.next_deadline()), method)
        peaks[limit] = max(peaks[limit], peak)
    return peaks
