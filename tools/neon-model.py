"""Reads the NEON kernels' assembly: the spills in their inner loops, and their speed in a model.

It fails on a spill, or a matrix product's loop under its target. `tools/dev neon` installs what it
needs.
"""

import argparse
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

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
# GCC annotates an access to a spill slot with %sfp.
VECTOR_SPILL = re.compile(r"^\t(?:ldr|ldp|ldur|str|stp|stur)\tq.*%sfp", re.MULTILINE)
# From a label to a branch back to it, with no label between.
INNER_LOOP = re.compile(r"^(\.L\d+):\n((?:(?!\.L\d+:).*\n)*?)\t\w.*\1\b.*$", re.MULTILINE)
FUNCTION = re.compile(r"^([\w.]+):\n\.LFB(.*?)^\t\.size", re.MULTILINE | re.DOTALL)
ITERATIONS = 100


class Peak(NamedTuple):
    """A core that starts `pipes` of an instruction in a cycle."""

    instruction: str
    core: str
    pipes: int

    def count_in(self, loop: str) -> int:
        return loop.count(f"\t{self.instruction}\t")


FMA_PEAK = Peak("fmla", "neoverse-n1", 2)
EXTENSION_PEAKS = {
    "dotprod": Peak("sdot", "neoverse-n1", 2),
    "i8mm": Peak("smmla", "neoverse-n2", 2),
}
# The share that a family must reach. The products over blocks also unpack and scale in their loops.
TARGETS = {"f32_matmul": 0.8, "i8_matmul": 0.9, "qi8_matmul": 0.9}


def peak_of(variant: Variant) -> Peak | None:
    if variant.family == "f32_matmul":
        return FMA_PEAK
    if variant.family.endswith("_matmul") and variant.target.extensions:
        return EXTENSION_PEAKS.get(variant.target.extensions[-1].name)
    return None


def inner_loops(source: Path) -> Iterator[tuple[str, str]]:
    """Each loop's function and instructions."""
    assembly = subprocess.check_output([*COMPILE, source], text=True)
    for function, body in FUNCTION.findall(assembly):
        for loop in INNER_LOOP.finditer(body):
            yield function, loop[0]


def share_of_peak(loop: str, peak: Peak, llvm: str) -> float:
    model = [f"-mtriple={ARCHITECTURE}", f"-mcpu={peak.core}", f"-iterations={ITERATIONS}"]
    report = subprocess.check_output([f"llvm-mca-{llvm}", *model], input=loop, text=True)
    cycles = int(re.findall(r"Total Cycles: +(\d+)", report)[0]) / ITERATIONS
    return peak.count_in(loop) / peak.pipes / cycles


def passes(variant: Variant, source: Path, llvm: str) -> bool:
    loops = list(inner_loops(source))
    spilling = sorted({name for name, loop in loops if VECTOR_SPILL.search(loop)})
    print(f"{source.name}: {len(loops)} loops, spills in {', '.join(spilling) or 'none'}")
    peak = peak_of(variant)
    if peak is None:
        return not spilling
    # The slowest loop over a whole tile. Smaller tiles serve the edges.
    most = max(peak.count_in(loop) for _, loop in loops)
    share = min(share_of_peak(loop, peak, llvm) for _, loop in loops if peak.count_in(loop) == most)
    target = TARGETS.get(variant.family, 0)
    verdict = f": under its target of {target:.0%}" if share < target else ""
    print(f"  {share:.0%} of {peak.core}'s {peak.instruction} peak, by llvm-mca{verdict}")
    return not spilling and share >= target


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
