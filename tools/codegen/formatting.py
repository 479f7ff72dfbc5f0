"""Lays out generated C with clang-format, so that templates need not."""

import hashlib
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

from codegen.outputs import ROOT, Outputs

# Formatting is most of a generator's time, and few files change between runs.
CACHE = ROOT / "build/formatted"


def _format(text: str) -> str:
    # Macros leave blank lines behind them. Only those between declarations are meant.
    text = re.sub(r"\n\s*\n(?=[ \t])", "\n", text)
    style = (ROOT / ".clang-format").read_text("utf-8")
    cached = CACHE / hashlib.sha256((style + text).encode()).hexdigest()
    if not cached.exists():
        command = ["clang-format", "--assume-filename=kernel.c", "--sort-includes=false"]
        cached.write_bytes(subprocess.check_output(command, input=text.encode(), cwd=ROOT))
    return cached.read_text("utf-8")


def format_c(files: Outputs) -> Outputs:
    CACHE.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor() as pool:
        return dict(zip(files, pool.map(_format, files.values()), strict=True))
