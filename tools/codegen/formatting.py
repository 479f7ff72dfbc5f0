"""Lays out generated C with clang-format, so that templates need not."""

import functools
import hashlib
import re
import shutil
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor

from codegen.outputs import ROOT, Outputs

# Formatting is most of a generator's time, and few files change between runs.
CACHE = ROOT / "build/formatted"
REQUIREMENTS = "tools/requirements/lint.txt"


def _pinned_version() -> str:
    return str(re.findall(r"clang-format==(\S+)", (ROOT / REQUIREMENTS).read_text("utf-8"))[0])


@functools.cache
def _clang_format() -> str:
    """Each release lays code out a little differently, so only the pinned one will do."""
    version = _pinned_version()
    for folder in (sysconfig.get_path("scripts"), None):
        program = shutil.which("clang-format", path=folder)
        if (
            program
            and version in subprocess.check_output([program, "--version"], text=True).split()
        ):
            return program
    sys.exit(f"The generators need clang-format {version}. Run: pip install -r {REQUIREMENTS}")


def _format(text: str) -> str:
    # Macros leave blank lines behind them. Only those between declarations are meant.
    text = re.sub(r"\n\s*\n(?=[ \t])", "\n", text)
    settings = _pinned_version() + (ROOT / ".clang-format").read_text("utf-8")
    cached = CACHE / hashlib.sha256((settings + text).encode()).hexdigest()
    if not cached.exists():
        command = [_clang_format(), "--assume-filename=kernel.c", "--sort-includes=false"]
        cached.write_bytes(subprocess.check_output(command, input=text.encode(), cwd=ROOT))
    return cached.read_text("utf-8")


def format_c(files: Outputs) -> Outputs:
    CACHE.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor() as pool:
        return dict(zip(files, pool.map(_format, files.values()), strict=True))
