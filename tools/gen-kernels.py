#!/usr/bin/env python3
"""Generates the kernels, the targets' headers, dispatch, quern.h and the docs' kernel table."""

from codegen import outputs
from codegen.families import Family
from codegen.formatting import format_c
from codegen.manifest import load_families
from codegen.targets_file import TARGETS_FILE, load_targets
from codegen.template_style import check_templates
from codegen.templates import render

# Adapters need a library that Quern does not.
OUTSIDE_UMBRELLA = {"pthreadpool.h"}


def target_files(families: list[Family]) -> outputs.Outputs:
    targets = load_targets()
    files = {
        "src/simd/gen/targets.h": render("tools/codegen/targets.h.j2", targets=targets),
        "src/init/gen/targets.c": render("tools/codegen/init-targets.c.j2", targets=targets),
        "src/init/gen/feature-sources.c": render(
            "tools/codegen/init-features.c.j2", targets=targets
        ),
    }
    for target in {*targets.basic, *(v.target for family in families for v in family.variants)}:
        files[target.header] = render("tools/codegen/target.h.j2", target=target)
    return {path: outputs.banner(TARGETS_FILE) + text for path, text in files.items()}


def family_files(family: Family) -> outputs.Outputs:
    """A file for each variant, so that no names collide, and one that links this family alone."""
    getters = render("tools/codegen/init-family.c.j2", family=family)
    files = {f"src/init/gen/{family.name}-getters.c": getters}
    for variant in family.variants:
        body = render(variant.template, **variant.context)
        text = render("tools/codegen/kernel.c.j2", family=family, target=variant.target, body=body)
        files[family.source_of(variant)] = text
    return {path: outputs.banner(family.manifest) + text for path, text in files.items()}


def generate() -> outputs.Outputs:
    families = load_families()
    files = target_files(families)
    for family in families:
        files |= family_files(family)
    files = format_c(files)
    listing = render("tools/codegen/families.h.j2", families=families)
    files["src/ukernels/gen/families.h"] = outputs.banner("the manifests") + listing
    isas = sorted(load_targets().isas.values(), key=lambda isa: isa.lanes)
    files["docs/kernels.md"] = render("tools/codegen/kernels.md.j2", families=families, isas=isas)
    headers = {path.name for path in outputs.ROOT.glob("include/quern/*.h")} - OUTSIDE_UMBRELLA
    files["include/quern.h"] = render("tools/codegen/umbrella.h.j2", headers=sorted(headers))
    return files


def check_sources() -> list[str]:
    return check_templates("src") + check_templates("tools", may_name_targets=True)


if __name__ == "__main__":
    owned = ["src/ukernels/**/gen/*", "src/simd/gen/*", "src/init/gen/*"]
    outputs.run(__doc__, generate, owned, check_sources)
