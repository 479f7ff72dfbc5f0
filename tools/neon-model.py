"""Reads the NEON kernels' assembly: the spills in their inner loops, and a model's GEMM speed.

It needs g++-aarch64-linux-gnu and llvm-19, and fails on a spill or a GEMM loop under 80% of peak.
"""

import argparse
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

COMPILE = [
    "aarch64-linux-gnu-gcc",
    "-O2",
    "-ffp-contract=off",
    "-fverbose-asm",
    "-I.",
    "-Iinclude",
    "-S",
    "-o",
    "-",
]
MODEL = ["llvm-mca-19", "-mtriple=aarch64", "-mcpu=neoverse-n1", "-iterations=100"]
FMA_PIPES = 2
# GCC annotates an access to a spill slot with %sfp.
VECTOR_SPILL = re.compile(r"^\t(?:ldr|ldp|ldur|str|stp|stur)\tq.*%sfp", re.MULTILINE)
# From a label to a branch back to it, with no label between.
INNER_LOOP = re.compile(r"^(\.L\d+):\n((?:(?!\.L\d+:).*\n)*?)\t\w.*\1\b.*$", re.MULTILINE)
FUNCTION = re.compile(r"^([\w.]+):\n\.LFB(.*?)^\t\.size", re.MULTILINE | re.DOTALL)


def inner_loops(source: Path) -> Iterator[tuple[str, str]]:
    """Each loop's function and instructions."""
    assembly = subprocess.check_output([*COMPILE, source], text=True)
    for function, body in FUNCTION.findall(assembly):
        for loop in INNER_LOOP.finditer(body):
            yield function, loop[0]


def share_of_peak(loop: str) -> float:
    report = subprocess.check_output(MODEL, input=loop, text=True)
    cycles = int(re.findall(r"Total Cycles: +(\d+)", report)[0]) / 100
    return loop.count("\tfmla\t") / FMA_PIPES / cycles


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", default=["*"])
    good = True
    for family in parser.parse_args().families:
        for source in sorted(Path("src/ukernels").glob(f"{family}/gen/*-neon.c")):
            loops = list(inner_loops(source))
            spilling = sorted({name for name, loop in loops if VECTOR_SPILL.search(loop)})
            print(f"{source.name}: {len(loops)} loops, spills in {', '.join(spilling) or 'none'}")
            good &= not spilling
            if source.parts[2] == "f32_gemm":
                share = share_of_peak(
                    max((loop for _, loop in loops), key=lambda s: s.count("fmla"))
                )
                print(f"  {share:.0%} of Neoverse N1's FMA peak, by llvm-mca's estimate")
                good &= share >= 0.8
    return int(not good)


if __name__ == "__main__":
    sys.exit(main())
