"""Runs every static check, on all cores. `tools/dev lint` installs the tools and calls this."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nanobind
import numpy

from codegen.targets import Isa
from codegen.targets_file import load_targets

Command = list[str]

# The headers that each folder's C++ files share.
FRAMEWORKS = {
    "bench": ["benchmark/benchmark.h", "chrono", "random"],
    "python": ["nanobind/nanobind.h", "nanobind/ndarray.h", "nanobind/stl/string.h", "mutex"],
    "test": ["gtest/gtest.h", "complex", "numeric", "random", "thread"],
}


def files(*patterns: str) -> list[str]:
    command = ["git", "ls-files", "--cached", "--others", "--exclude-standard", *patterns]
    names = subprocess.check_output(command, text=True).splitlines()
    return [name for name in names if Path(name).exists()]


def isa_of(source: str) -> Isa | None:
    """What a generated C file is compiled for. The ISA is a word of its name."""
    words = re.split("[-_]", Path(source).stem) if "/gen/" in source else []
    return next((isa for name, isa in load_targets().isas.items() if name in words), None)


def is_repeat(source: str) -> bool:
    """An ISA that is not its architecture's widest shares that one's templates, and WebAssembly
    shares x86's, so a few files are enough for its vocabulary."""
    isa, samples = isa_of(source), ("test/simd/", "/u8_resize/")
    if isa is None or isa.architecture is None or any(part in source for part in samples):
        return False
    is_wasm = isa.architecture.name == "wasm32"
    return is_wasm or any(wider.base is isa for wider in load_targets().isas.values())


def flags_of(source: str, peers: Path) -> list[str]:
    flags = ["-std=c11" if source.endswith(".c") else "-std=c++17", "-Wall", "-Wextra"]
    flags += ["-I.", "-Iinclude", f"-isystem{peers}/include"]
    folders = [sysconfig.get_path("include"), nanobind.include_dir(), numpy.get_include()]
    return flags + [f"-isystem{folder}" for folder in folders]


def precompile(folder: str, peers: Path, llvm: str) -> Command:
    """Parsing a framework's headers anew for each file would take most of the time."""
    header = Path(f"build/lint/{folder}.h")
    header.parent.mkdir(parents=True, exist_ok=True)
    names = [*FRAMEWORKS[folder], "algorithm", "cmath", "functional", "memory", "string", "vector"]
    header.write_text("".join(f"#include <{name}>\n" for name in names))
    options = ["-x", "c++-header", "-fpch-instantiate-templates", "-o", f"{header}.pch"]
    return [f"clang-{llvm}", *flags_of(".cc", peers), *options, str(header)]


def clang_tidy(source: str, peers: Path, llvm: str) -> Command:
    options = []
    flags = flags_of(source, peers)
    if re.search("wasm|^web/", source):
        flags += ["--target=wasm32-wasi", "-Wno-deprecated", "-msimd128", "-DQUERN_RELAXED_SIMD"]
    elif source == "src/base/windows.c" and shutil.which("x86_64-w64-mingw32-gcc-posix"):
        flags.append("--target=x86_64-w64-mingw32")
    elif source == "src/init/describe-by-cpuid.c":
        flags.append("-DQUERN_WITHOUT_CPUINFO")
    elif source.endswith("/worker.cc"):
        flags.append("-DQUERN_BENCH_LINKED")
    if source.endswith(".cc"):
        flags += ["-include-pch", f"build/lint/{Path(source).parts[0]}.h.pch"]
    elif "/gen/" in source:
        # Unrolled kernels have too many paths for the analyzer. Guard pages check their accesses.
        # A variant may leave a template's helpers unused, or make its indices read `0 - 0`.
        off = ["clang-analyzer-*", "clang-diagnostic-unused-function", "misc-redundant-expression"]
        options.append("--checks=" + ",".join(f"-{check}" for check in off))
        # Another architecture's kernels are empty files, unless its C library is here.
        isa = isa_of(source)
        if isa and isa.architecture and shutil.which(f"{isa.architecture.name}-linux-gnu-gcc"):
            flags.append(f"--target={isa.architecture.name}-linux-gnu")
    else:
        # At its default depth, the analyzer takes 15 s over one operator.
        flags += ["-Xclang", "-analyzer-config", "-Xclang", "max-nodes=20000"]
    return [f"clang-tidy-{llvm}", "--quiet", *options, source, "--", *flags]


def commands(peers: Path, llvm: str, paths: list[str]) -> list[Command]:
    python = [sys.executable]
    # The package is checked where it is built, beside the stub of its extension module.
    typed = ["build/site/quern", *files("*.py", ":!python", ":!test", ":!web/tests")]
    starlark = files("*.bazel", "*.bzl", "WORKSPACE", ":!third_party/stand_ins")
    sources = [
        name
        for name in files("*.cc") + files("*.c")
        if name.startswith(tuple(paths or [""])) and not is_repeat(name)
    ]
    return [
        [*python, "-m", "mypy", "--strict", *typed],
        [*python, "-m", "ruff", "check", "--quiet", "."],
        [*python, "-m", "ruff", "format", "--diff", "--quiet", *files("*.py")],
        *([*python, generator, "--check"] for generator in files("tools/gen-*.py")),
        [f"{peers}/bin/buildifier", "-mode=check", "-lint=warn", *starlark],
        ["actionlint"],
        ["shellcheck", "--external-sources", "tools/dev", ".ci/run", *files("*.sh")],
        [
            f"{sysconfig.get_path('scripts')}/clang-format",
            "--dry-run",
            "--Werror",
            *files("*.c", "*.cc", "*.h", ":!*/gen/*"),
        ],
        *(clang_tidy(source, peers, llvm) for source in sources),
    ]


def passes(command: Command) -> bool:
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if result.returncode != 0:
        print(f"FAILED: {' '.join(command)[:120]}\n{result.stdout}", flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", type=Path, required=True, help="has buildifier and C++ peers")
    parser.add_argument("--llvm", required=True, help="the version of clang and clang-tidy")
    parser.add_argument("paths", nargs="*", help="give clang-tidy only the files under these")
    arguments = parser.parse_args()
    headers = [precompile(folder, arguments.peers, arguments.llvm) for folder in FRAMEWORKS]
    checks = commands(arguments.peers, arguments.llvm, arguments.paths)
    print(f"==> Running {len(checks)} static checks", flush=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = sum(list(pool.map(passes, batch)).count(False) for batch in (headers, checks))
    print(f"{failures} of the checks failed" if failures else "The checks are clean")
    return int(failures != 0)


if __name__ == "__main__":
    sys.exit(main())
