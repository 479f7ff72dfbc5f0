"""Runs every static check, on all cores. `tools/dev lint` installs the tools and calls this."""

import argparse
import os
import platform
import shutil
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nanobind
import numpy

Command = list[str]

ARCHITECTURE_OF_ISA = {"sse41": "x86_64", "avx2": "x86_64", "avx512": "x86_64", "neon": "aarch64"}


def files(*patterns: str) -> list[str]:
    command = ["git", "ls-files", "--cached", "--others", "--exclude-standard", *patterns]
    names = subprocess.check_output(command, text=True).splitlines()
    return [name for name in names if Path(name).exists()]


def clang_tidy(source: str, peers: Path) -> Command:
    options = []
    flags = ["-std=c11" if source.endswith(".c") else "-std=c++17", "-Wall", "-Wextra"]
    flags += ["-I.", "-Iinclude"]
    if source.startswith("python/"):
        folders = [sysconfig.get_path("include"), nanobind.include_dir(), numpy.get_include()]
        flags += [f"-isystem{folder}" for folder in folders]
    if source.startswith("bench/peers/"):
        flags.append(f"-isystem{peers}/include")
    if "/gen/" in source:
        # Unrolled kernels have too many paths for the analyzer. Guard pages check their accesses.
        # A template's inline helpers are not all used by every variant.
        options.append("--checks=-clang-analyzer-*,-clang-diagnostic-unused-function")
    # Another architecture's kernels are empty files, unless its C library is here to parse them.
    architecture = ARCHITECTURE_OF_ISA.get(Path(source).stem.rpartition("-")[2], platform.machine())
    if shutil.which(f"{architecture}-linux-gnu-gcc"):
        flags.append(f"--target={architecture}-linux-gnu")
    return ["clang-tidy", "--quiet", *options, source, "--", *flags]


def commands(peers: Path) -> list[Command]:
    python = [sys.executable]
    # The package is checked where it is built, beside the stub of its extension module.
    typed = ["build/site/quern", *files("*.py", ":!python", ":!test")]
    starlark = files("*.bazel", "*.bzl", "WORKSPACE", ":!third_party/stand_ins")
    return [
        [*python, "-m", "mypy", "--strict", *typed],
        [*python, "-m", "ruff", "check", "--quiet", "."],
        [*python, "-m", "ruff", "format", "--diff", "--quiet", *files("*.py")],
        *([*python, generator, "--check"] for generator in files("tools/gen-*.py")),
        [f"{peers}/bin/buildifier", "-mode=check", "-lint=warn", *starlark],
        ["shellcheck", "--external-sources", "tools/dev", ".ci/run", *files("*.sh")],
        ["clang-format", "--dry-run", "--Werror", *files("*.c", "*.cc", "*.h", ":!*/gen/*")],
        *(clang_tidy(source, peers) for source in files("*.cc") + files("*.c")),
    ]


def passes(command: Command) -> bool:
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if result.returncode != 0:
        print(f"FAILED: {' '.join(command)[:160]}\n{result.stdout}", flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", type=Path, required=True, help="has buildifier, oneDNN and FFTW")
    checks = commands(parser.parse_args().peers)
    print(f"==> Running {len(checks)} static checks", flush=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = list(pool.map(passes, checks)).count(False)
    print(f"{failures} of the checks failed" if failures else "The checks are clean")
    return int(failures != 0)


if __name__ == "__main__":
    sys.exit(main())
