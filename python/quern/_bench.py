"""`python -m quern bench`: times the workloads and the peaks, and lays them out in Markdown."""

from collections.abc import Sequence

import quern
from quern import _machine
from quern._peaks import Limit, Peak, measure_peaks
from quern._timing import Schedule, best_seconds
from quern._workloads import Workload, workloads

# Of the whole time, before the kernels and again after them, since a board may heat up and slow.
PEAKS_SHARE = 0.125


def _table(heads: Sequence[str], rows: Sequence[Sequence[str]], numbers: int) -> str:
    """It reads well as plain text too. The last `numbers` columns are set to the right."""
    widths = [max(map(len, column)) for column in zip(heads, *rows, strict=True)]
    words = len(heads) - numbers
    rule = ["-" * (width - 1) + "-:"[i >= words] for i, width in enumerate(widths)]

    def line(cells: Sequence[str]) -> str:
        padded = (f"{cell:{'<>'[i >= words]}{widths[i]}}" for i, cell in enumerate(cells))
        return f"| {' | '.join(padded)} |"

    return "\n".join(map(line, [heads, rule, *rows]))


def _speed(per_second: float, limit: Limit) -> str:
    giga = per_second / 1e9
    return f"{giga:{'.0f' if giga >= 100 else '.3g'}} {limit.value[1]}"


def _time(workload: Workload, deadline: float) -> float:
    work, call = workload.prepare()
    return work / best_seconds(call, deadline)


def _peak_table(before: dict[Limit, Peak], after: dict[Limit, Peak]) -> str:
    rows = [
        [limit.value[0], max(before[limit], after[limit]).method]
        + [_speed(peaks[limit].per_second, limit) for peaks in (before, after)]
        for limit in Limit
    ]
    return _table(["Peak", "By", "Before", "After"], rows, 2)


def _kernel_row(workload: Workload, speed: float, peak: Peak) -> list[str]:
    variant = quern.info()["kernels"][workload.family].partition("__")[2]
    speeds = (_speed(each, workload.limit) for each in (speed, peak.per_second))
    return [workload.title, workload.family, variant, *speeds, f"{speed / peak.per_second:.0%}"]


def run(seconds: float, megabytes: int | None) -> None:
    megabytes = megabytes or _machine.default_megabytes()
    size = megabytes << 20
    print(f"\n{_machine.describe()}.")
    print(f"One thread, for {seconds:g} s, with {megabytes} MiB for memory.\n", flush=True)
    cases = workloads(size)
    whole = Schedule(seconds, 1)
    before = measure_peaks(PEAKS_SHARE * seconds, size)
    schedule = Schedule(whole.seconds_left() - PEAKS_SHARE * seconds, len(cases))
    speeds = [_time(case, schedule.next_deadline()) for case in cases]
    after = measure_peaks(whole.seconds_left(), size)

    rows = [
        _kernel_row(case, speed, max(before[case.limit], after[case.limit]))
        for case, speed in zip(cases, speeds, strict=True)
    ]
    print(_peak_table(before, after), end="\n\n")
    print(_table(["Work", "Family", "Variant", "Speed", "Peak", "Share"], rows, 3))
