#!/usr/bin/env python3
"""Generates a googletest case for each variant and condition, and the shared-form benchmarks."""

from collections.abc import Callable
from functools import partial

from codegen import outputs
from codegen.families import Family, Variant
from codegen.formatting import format_c
from codegen.manifest import load_families
from codegen.probes import probe_files
from codegen.targets_file import TARGETS_FILE, load_targets
from codegen.template_style import check_templates
from codegen.templates import render


def test_case(variant: Variant, condition: str, caller: Callable[[], str]) -> str:
    """What `{% call case("condition") %}` expands to in a tester's cases."""
    return (
        f"TEST({variant.suite}, {condition}) {{\n"
        f'  QUERN_CONFIG_OR_SKIP({variant.family}, "{variant.name}", "{variant.target.needs}");\n'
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
    listing = render("tools/codegen/test-targets.cc.j2", targets=load_targets())
    files = format_c({"test/support/gen/targets.cc": outputs.banner(TARGETS_FILE) + listing})
    files |= format_c(probe_files(load_targets()))
    for family in load_families():
        banner = outputs.banner(family.manifest)
        files[f"test/gen/{family.name}.cc"] = banner + test_file(family)
        if family.benchmark:
            benchmark = render("tools/codegen/benchmark.cc.j2", family=family)
            files[f"bench/ukernels/gen/{family.name}.cc"] = banner + benchmark
    return files


def check_sources() -> list[str]:
    return check_templates("test")


if __name__ == "__main__":
    owned = ["test/**/gen/*", "bench/ukernels/gen/*"]
    outputs.run(__doc__, generate, owned, check_sources)
