"""Times this checkout's shared library in turns against another revision's, on every public call.

`tools/dev bench --against` calls this. The cases are in bench/scaling/revision.
"""

import argparse
import subprocess
import sys
from pathlib import Path

BUILDS = Path("build/against")


def build(source: Path, folder: Path, target: str) -> None:
    print(f"==> Building {target} in {folder}", file=sys.stderr, flush=True)
    configure = ["cmake", "-S", str(source), "-B", str(folder), "-G", "Ninja"]
    subprocess.run(configure, stdout=subprocess.DEVNULL, check=True)
    subprocess.run(["ninja", "--quiet", "-C", folder, target], check=True)


def build_library(source: Path, folder: Path) -> Path:
    build(source, folder, "quern_shared")
    return folder / "libquern.so"


def build_revision(revision: str) -> Path:
    query = [
        "git",
        "rev-parse",
        "--quiet",
        "--verify",
        "--end-of-options",
        f"{revision}^{{commit}}",
    ]
    commit = subprocess.run(query, stdout=subprocess.PIPE, text=True).stdout.strip()
    if not commit:
        sys.exit(f"{revision} is neither a file nor a revision")
    source = BUILDS / commit
    source.mkdir(parents=True, exist_ok=True)
    # The files get the commit's date, so a second run finds the library up to date.
    archive = subprocess.check_output(["git", "archive", commit])
    subprocess.run(["tar", "-x", "-C", source], input=archive, check=True)
    return build_library(source, source / "build/cmake")


def main() -> int:
    parser = argparse.ArgumentParser("tools/dev bench", description=__doc__)
    parser.add_argument("--from-folder", type=Path, default=Path(), help=argparse.SUPPRESS)
    parser.add_argument("--against", required=True, help="a git revision, or a libquern.so")
    parser.add_argument("--results-only", action="store_true", help="compare outputs; time nothing")
    parser.add_argument("patterns", nargs="*", help="run the cases whose names match one of these")
    arguments = parser.parse_args()

    ready = arguments.from_folder / arguments.against
    old = ready if ready.is_file() else build_revision(arguments.against)
    new = build_library(Path(), BUILDS / "checkout")
    build(Path("bench/scaling/revision"), BUILDS / "timer", "revision")
    mode = "check" if arguments.results_only else "time"
    timer = [BUILDS / "timer/revision", old.resolve(), new.resolve()]
    return subprocess.run([*map(str, timer), mode, "|".join(arguments.patterns)]).returncode


if __name__ == "__main__":
    sys.exit(main())
