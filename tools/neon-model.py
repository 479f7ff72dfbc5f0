"""Reads the NEON kernels' assembly: the spills in their inner loops, and their speed in a model.

It fails on a spill that docs/arm.md does not list, on a matrix product's loop under its target, and
if that page is out of date. `tools/dev neon` installs what it needs.
"""

import argparse
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from codegen.manifest import load_families
from neon import page
from neon.assembly import COMPILER, inner_loops_of
from neon.estimates import CORES, TARGETS, Kernel, Model
from neon.spills import FFT_PLANS, spills_of, unexpected_spills

PAGE = Path("docs/arm.md")


def read_kernels(names: list[str]) -> list[Kernel]:
    sources = [
        (variant, Path(family.source_of(variant)))
        for family in load_families()
        if family.name in names or not names
        for variant in family.variants
        if variant.target.isa.architecture and variant.target.isa.architecture.name == "aarch64"
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(lambda pair: Kernel(pair[0], inner_loops_of(pair[1])), sources))


def faults_of(kernel: Kernel, share: float | None, model: Model) -> Iterator[str]:
    yield from unexpected_spills(kernel)
    target = TARGETS.get(kernel.variant.family, 0)
    if share is not None and share < target:
        yield f"under its target of {target:.0%}"
    if kernel.variant.family == "f32_rfft":
        for size, *plans in FFT_PLANS:
            for core in CORES:
                kept, other = (model.transform_cycles(kernel, size, plan, core) for plan in plans)
                if kept >= other:
                    yield f"radix 16 is not worth its spills at size {size} on {core}"


def report(kernel: Kernel, share: float | None, faults: list[str]) -> None:
    spilling = ", ".join(spills_of(kernel)) or "none"
    print(f"{kernel.variant.name}: {len(kernel.loops)} inner loops, spills in {spilling}")
    if peak := kernel.peak:
        print(f"  {share:.0%} of {peak.core}'s {peak.instruction} peak, by llvm-mca")
    for fault in faults:
        print(f"  FAILED: {fault}")


def describe_tools(model: Model) -> str:
    gcc, llvm = (
        re.findall(r"(\d+\.\d+)\.\d+", subprocess.check_output(command, text=True))[0]
        for command in ([COMPILER, "-dumpfullversion"], [model.program, "--version"])
    )
    return f"The code is GCC {gcc}'s, and the model is LLVM {llvm}'s."


def main() -> int:
    parser = argparse.ArgumentParser("tools/dev neon", description=__doc__)
    parser.add_argument("--llvm", required=True, help=argparse.SUPPRESS)
    parser.add_argument("--record", action="store_true", help=f"write {PAGE} anew")
    parser.add_argument("families", nargs="*", help="by default, all")
    arguments = parser.parse_args()
    if unknown := set(arguments.families) - {family.name for family in load_families()}:
        parser.error(f"no such family: {' '.join(sorted(unknown))}")
    if arguments.record and arguments.families:
        parser.error("--record needs every family")

    model = Model(f"llvm-mca-{arguments.llvm}")
    kernels = read_kernels(arguments.families)
    shares = {k.variant.name: model.share_of_peak(k, k.peak) for k in kernels if k.peak}
    failed = False
    for kernel in kernels:
        share = shares.get(kernel.variant.name)
        faults = list(faults_of(kernel, share, model))
        report(kernel, share, faults)
        failed |= bool(faults)
    if failed or arguments.families:
        return int(failed)

    tools = describe_tools(model)
    text = page.lay_out(kernels, shares, model, tools)
    if arguments.record:
        PAGE.write_text(text, "utf-8")
    elif tools not in (recorded := PAGE.read_text("utf-8")):
        print(f"{PAGE} is of other versions of GCC and LLVM, so it was not compared")
    elif recorded != text:
        print(f"FAILED: {PAGE} is out of date. Run: tools/dev neon --record")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
