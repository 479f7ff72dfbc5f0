"""Reads the NEON kernels' assembly: the spills in their inner loops, and a model's GEMM speed.

It fails on a spill, or a GEMM loop under 80% of peak. `tools/dev neon` installs what it needs.
"""

import argparse
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from codegen.families import Variant
from codegen.manifest import load_families

ARCHITECTURE = "aarch64"
COMPILE = [
    f"{ARCHITECTURE}-linux-gnu-gcc",
    "-O2",
    "-ffp-contract=off",
    "-fverbose-asm",
    "-I.",
    "-Iinclude",
    "-S",
    "-o",
    "-",
]
MODEL = [f"-mtriple={ARCHITECTURE}", "-mcpu=neoverse-n1", "-iterations=100"]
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


def share_of_peak(loop: str, llvm: str) -> float:
    report = subprocess.check_output([f"llvm-mca-{llvm}", *MODEL], input=loop, text=True)
    cycles = int(re.findall(r"Total Cycles: +(\d+)", report)[0]) / 100
    return loop.count("\tfmla\t") / FMA_PIPES / cycles


def passes(variant: Variant, source: Path, llvm: str) -> bool:
    loops = list(inner_loops(source))
    spilling = sorted({name for name, loop in loops if VECTOR_SPILL.search(loop)})
    print(f"{source.name}: {len(loops)} loops, spills in {', '.join(spilling) or 'none'}")
    if variant.family != "f32_gemm":
        return not spilling
    share = share_of_peak(max((loop for _, loop in loops), key=lambda s: s.count("fmla")), llvm)
    print(f"  {share:.0%} of Neoverse N1's FMA peak, by llvm-mca's estimate")
    return not spilling and share >= 0.8


def main() -> int:
    families = {family.name: family for family in load_families()}
    parser = argparse.ArgumentParser("tools/dev neon", description=__doc__)
    parser.add_argument("--llvm", required=True, help=argparse.SUPPRESS)
    parser.add_argument("families", nargs="*", help="by default, all")
    arguments = parser.parse_args()
    if unknown := set(arguments.families) - families.keys():
        parser.error(f"no such family: {' '.join(sorted(unknown))}")
    results = [
        passes(variant, Path(families[name].source_of(variant)), arguments.llvm)
        for name in arguments.families or families
        for variant in families[name].variants
        if variant.target.isa.architecture and variant.target.isa.architecture.name == ARCHITECTURE
    ]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
