"""Runs the comparisons in bench/peers and bench/scaling, and records them in docs/performance.json.

`tools/dev bench` installs the peers and calls this.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path

from performance import cost, machine
from performance.record import RECORD, Record, Row

BENCH = Path("bench")
# The name of the measurement of the library's size and build time.
COST = "cost"


def comparisons() -> dict[str, Path]:
    """The source of each, by a name such as "peers/fftw_rfft". A script has a main."""
    return {
        f"{folder}/{path.stem}": path
        for folder in ("peers", "scaling")
        for path in sorted((BENCH / folder).iterdir())
        if path.suffix == ".cc" or (path.suffix == ".py" and '"__main__"' in path.read_text())
    }


def build(names: list[str], sources: dict[str, Path], peers: Path) -> None:
    # A script may run one of the programs.
    scripts = "".join(sources[name].read_text() for name in names if name != COST)
    targets = [
        f"//{path.parent}:{path.stem}"
        for name, path in sources.items()
        if path.suffix == ".cc" and (name in names or f"bazel-bin/{BENCH}/{name}" in scripts)
    ]
    if "import transcriber" in scripts:
        targets.append("//examples/whisper:transcribe")
    if "scaling/wasm_builds" in names:
        subprocess.run(["bash", "-ec", "source tools/setup.sh; build_workers"], check=True)
    # Bazel refuses an absolute -isystem, but takes the compiler's own search path.
    flags = [f"--{kind}_env=CPLUS_INCLUDE_PATH={peers}/include" for kind in ("repo", "action")]
    flags += [f"--linkopt=-L{peers}/lib", f"--linkopt=-Wl,-rpath,{peers}/lib", "--show_result=0"]
    if targets:
        subprocess.run(["bazel", "build", *flags, *targets], check=True)
        # Its server would share the CPU with the timings.
        subprocess.run(["bazel", "shutdown"], check=True)


def hide_avx512() -> None:
    """From every program that starts after this."""
    library = Path("build/hide-avx512.so").resolve()
    subprocess.run(["cc", "-shared", "-fPIC", "tools/hide-avx512.c", "-o", library], check=True)
    os.environ["LD_PRELOAD"] = str(library)


def measure(source: Path) -> list[Row]:
    """The rows that a comparison prints, shown as they come. None at all if it fails."""
    is_script = source.suffix == ".py"
    command = (
        [sys.executable, str(source)] if is_script else [f"bazel-bin/{source.with_suffix('')}"]
    )
    # These would hold OpenBLAS to an older kernel than its best.
    unset = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
    environment = {name: value for name, value in os.environ.items() if name not in unset}
    environment |= {
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        "ORT_DISABLE_TELEMETRY": "1",
        "PYTHONPATH": f"{BENCH}/support{os.pathsep}{os.environ['PYTHONPATH']}",
    }
    rows = []
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout or ():
            if not line.startswith("{"):
                print(line, end="")
                continue
            rows.append(row := Row(**json.loads(line)))
            print(
                f"{row.ratio:7.2f}× {'missed' * row.is_missed:6} {row.work}:"
                f" {row.quern_us:g} {row.unit}; {row.peer}: {row.peer_us:g} {row.unit}",
                flush=True,
            )
    return rows if process.returncode == 0 else []


def run(name: str, sources: dict[str, Path], record: Record) -> bool:
    if name == COST:
        record.costs = cost.measure()
        for item in record.costs:
            print(f"  {item.what}: {item.amount:g} {item.unit}, of a budget of {item.budget:g}")
    elif rows := measure(sources[name]):
        record.tables[name] = rows
    else:
        record.tables.pop(name, None)
        return False
    return True


def main() -> int:
    parser = argparse.ArgumentParser("tools/dev bench", description=__doc__)
    parser.add_argument("--peers", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("names", nargs="*", help="run only those whose names contain one of these")
    parser.add_argument("--avx2", action="store_true", help="hide AVX-512, and record nothing")
    arguments = parser.parse_args()

    sources = comparisons()
    known = [*sources, COST]
    chosen = [name for name in known if any(part in name for part in arguments.names or [""])]
    if not chosen:
        parser.error(f"the names are: {' '.join(known)}")
    here = machine.describe(arguments.peers)
    record = Record.load() if arguments.names else Record(here)
    build(chosen, sources, arguments.peers)
    if arguments.avx2:
        hide_avx512()

    failed = []
    for number, name in enumerate(chosen, 1):
        print(f"[{number}/{len(chosen)}] {name}", flush=True)
        start = time.monotonic()
        if not run(name, sources, record):
            failed.append(name)
        print(f"  {time.monotonic() - start:.0f} s", flush=True)

    if arguments.avx2:
        print("Not recorded: AVX-512 was hidden")
    elif record.machine == here:
        record.save()
        subprocess.run([sys.executable, "tools/gen-performance.py"], check=True)
        print(f"Wrote {RECORD}, and drew the page, the chart and the README's headlines from it")
    else:
        print(f"Not recorded: {RECORD} is of another machine or version. A whole run replaces it")
    if failed:
        print(f"FAILED, and left out: {' '.join(failed)}")
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
