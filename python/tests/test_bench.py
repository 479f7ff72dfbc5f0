"""python -m quern bench, and the loops that find its peaks."""

import os
import subprocess
import sys

import numpy as np
import pytest

import quern
from quern import _machine, _peaks, _timing, _workloads


def bench(*arguments, **environment):
    command = [sys.executable, "-m", "quern", "bench", *arguments]
    return subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, timeout=120
    )


def quick_report(**environment):
    """Its heading, and the cells of the tables of peaks and of kernels."""
    result = bench("--seconds", "0.3", "--megabytes", "1", **environment)
    assert (result.returncode, result.stderr) == (0, "")
    heading, _, *tables = result.stdout.split("\n\n")
    return heading, *(
        [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()[2:]]
        for table in tables
    )


def number(cell):
    return float(cell.split()[0].rstrip("%"))


def test_the_report_names_what_ran_and_sets_each_speed_beside_its_peak():
    info = quern.info()
    heading, peaks, kernels = quick_report()
    for word in [info["version"], info["cpu"], info["isa"], *info["extensions"]]:
        assert word in heading
    best = {name: max(map(number, figures)) for name, _, *figures in peaks}
    cases = _workloads.workloads(1 << 20)
    for case, (title, family, variant, speed, peak, share) in zip(cases, kernels, strict=True):
        assert title == case.title
        assert info["kernels"][family].endswith(f"__{variant}")
        assert number(peak) == best[case.limit.value[0]]
        assert number(speed) > 0
        assert number(share) == pytest.approx(100 * number(speed) / number(peak), rel=0.02, abs=1)


def test_the_peaks_are_of_the_isa_in_use():
    info = quern.info()
    isa, *extensions = (loops.name for loops in _peaks.loops_in_use())
    assert isa == info["isa"]
    assert set(extensions) <= set(info["extensions"])
    for name in {"avx512vnni", "dotprod", "i8mm"} & set(info["extensions"]):
        assert name in extensions

    for environment, name in [
        ({"QUERN_MAX_ISA": "scalar"}, "scalar"),
        ({"QUERN_DISABLE_EXTENSIONS": ",".join(info["extensions"])}, info["isa"]),
    ]:
        _, (f32, int8, *_), _ = quick_report(**environment)
        assert f32[1] == int8[1] == name


@pytest.mark.parametrize("streams", _peaks.STREAMS)
def test_the_memory_loops_reach_every_word_and_no_other(streams):
    words = np.random.default_rng(0).integers(1, 2**32, 16 * 8 * 5, np.uint32)
    for loops in _peaks.loops_in_use():
        assert loops.read(words, streams) == np.bitwise_xor.reduce(words)
        output = np.zeros(len(words) + 2, np.uint32)
        loops.copy(words, output[1:-1], streams)
        np.testing.assert_array_equal(output, [0, *words, 0])
        with pytest.raises(ValueError, match="whole cache lines"):
            loops.read(words[1:], streams)
        with pytest.raises(ValueError, match="as long as"):
            loops.copy(words, output, streams)


@pytest.mark.parametrize("seconds_a_call", [1e-5, 0.01, 0.7])
def test_a_slow_machine_takes_no_longer(monkeypatch, seconds_a_call):
    now = 0.0

    def call():
        nonlocal now
        now += seconds_a_call

    monkeypatch.setattr(_timing, "perf_counter", lambda: now)
    schedule = _timing.Schedule(10, 5)
    now += 2
    for _ in range(5):
        assert _timing.best_seconds(call, schedule.next_deadline()) == pytest.approx(seconds_a_call)
    assert 9 < now <= 10


def test_arm_cores_are_counted_by_kind():
    core = "processor\t: 0\nCPU implementer\t: 0x41\nCPU part\t: {}\n\n"
    cpuinfo = core.format("0xd05") * 4 + core.format("0xd0b") * 2 + "Model\t: A board\n"
    assert _machine.arm_cores(cpuinfo) == ["4 of part 0xd05 by 0x41", "2 of part 0xd0b by 0x41"]


@pytest.mark.parametrize("option", ["--seconds=0", "--seconds=nan", "--megabytes=0"])
def test_a_wrong_option_is_named(option):
    result = bench(option)
    assert result.returncode == 2
    assert f"{option.partition('=')[0]} must be" in result.stderr
