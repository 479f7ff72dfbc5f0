#!/usr/bin/env python3
"""Generates a googletest case for each variant and condition, and the shared-form benchmarks."""

from collections.abc import Callable
from functools import partial

from codegen import outputs
from codegen.manifest import Family, Variant, load_families
from codegen.templates import render


def test_case(variant: Variant, condition: str, caller: Callable[[], str]) -> str:
    """What `{% call case("condition") %}` expands to in a tester's cases."""
    suite = f"{variant.family}__{variant.label}".upper().replace("__", "_")
    needs = " ".join([variant.isa.name, *variant.extensions])
    return (
        f"TEST({suite}, {condition}) {{\n"
        f'  QUERN_CONFIG_OR_SKIP({variant.family}, "{variant.name}", "{needs}");\n'
        f"{caller()}}}\n\n"
    )


def test_file(family: Family) -> str:
    cases = f"test/testers/{family.tester}.cases.j2"
    sections = [
        (variant, render(cases, case=partial(test_case, variant), **variant.context))
        for variant in family.variants
    ]
    return render("tools/codegen/test.cc.j2", family=family, sections=sections)


def generate() -> outputs.Outputs:
    files = {}
    for family in load_families():
        banner = outputs.banner(family.manifest)
        files[f"test/gen/{family.name}.cc"] = banner + test_file(family)
        if family.benchmark:
            benchmark = render("tools/codegen/benchmark.cc.j2", family=family)
            files[f"bench/ukernels/gen/{family.name}.cc"] = banner + benchmark
    return files


if __name__ == "__main__":
    outputs.run(__doc__, generate, owned=["test/gen/*", "bench/ukernels/gen/*"])
