"""Runs the comparisons in bench/peers, and rewrites docs/performance.md, its chart and the README.

`tools/dev bench` installs the peers and calls this.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

import quern
from performance import chart, headlines, machine, page

PAGE = Path("docs/performance.md")
FOLDER = Path("bench/peers")
README = Path("README.md")
# The name of the measurement of the library's size and build time.
COST = "cost"


def comparisons() -> dict[str, list[str]]:
    """The command for each name. A Python file with no main is a helper."""
    commands = {path.stem: [f"bazel-bin/{FOLDER}/{path.stem}"] for path in FOLDER.glob("*.cc")}
    for path in FOLDER.glob("*.py"):
        if '__name__ == "__main__"' in path.read_text():
            commands[path.stem] = [sys.executable, str(path)]
    return dict(sorted(commands.items()))


def build(names: list[str], peers: Path) -> None:
    if "ncnn_conv2d" in names:
        # It runs that one too, to find the faster peer.
        names = [*names, "onednn_conv2d"]
    # A script may run one of the programs.
    scripts = [path.read_text() for path in FOLDER.glob("*.py") if path.stem in names]
    programs = [path.stem for path in FOLDER.glob("*.cc")]
    needed = [name for name in programs if name in names or any(name in text for text in scripts)]
    targets = [f"//bench/peers:{name}" for name in needed]
    # Bazel refuses an absolute -isystem, but takes the compiler's own search path.
    flags = [f"--{kind}_env=CPLUS_INCLUDE_PATH={peers}/include" for kind in ("repo", "action")]
    flags += [f"--linkopt=-L{peers}/lib", f"--linkopt=-Wl,-rpath,{peers}/lib", "--show_result=0"]
    if targets:
        subprocess.run(["bazel", "build", *flags, *targets], check=True)
        # Its server would share the CPU with the timings.
        subprocess.run(["bazel", "shutdown"], check=True)


def measure(command: list[str]) -> list[page.Row] | None:
    """The rows that a comparison prints, shown as they come. None if it fails."""
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(["bench/support", *sys.path[1:]]),
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
    }
    rows = []
    with subprocess.Popen(
        ["stdbuf", "--output=L", *command],
        env=environment | {"PYTHONUNBUFFERED": "1"},
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        for line in process.stdout or ():
            print(f"  {line}", end="", flush=True)
            if row := page.Row.parse(line):
                rows.append(row)
    return rows if process.returncode == 0 and rows else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", type=Path, required=True, help="has oneDNN and FFTW")
    parser.add_argument("names", nargs="*", help="run only those whose names contain one of these")
    arguments = parser.parse_args()

    commands = comparisons()
    known = [*commands, COST]
    chosen = [name for name in known if any(part in name for part in arguments.names or [""])]
    if not chosen:
        parser.error(f"the names are: {' '.join(known)}")
    build(chosen, arguments.peers)

    results = page.Results(machine.describe(arguments.peers))
    if PAGE.exists():
        results.keep_from(PAGE.read_text(), list(commands))
    failed = []
    for number, name in enumerate(chosen, 1):
        print(f"[{number}/{len(chosen)}] {name}", flush=True)
        start = time.monotonic()
        if name == COST:
            results.cost = machine.cost()
            print(f"  {results.cost}")
        elif rows := measure(commands[name]):
            results.tables[name] = rows
        else:
            results.tables.pop(name, None)
            failed.append(name)
        print(f"  {time.monotonic() - start:.0f} s", flush=True)
        PAGE.write_text(results.render())
        PAGE.with_suffix(".svg").write_text(chart.draw(results.tables))

    info = quern.info()
    README.write_text(
        headlines.rewrite(README.read_text(), results.tables, info["cpu"], info["isa"])
    )
    print(
        f"Wrote {PAGE} and {README}"
        + (f". FAILED, and left out: {' '.join(failed)}" if failed else "")
    )
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
