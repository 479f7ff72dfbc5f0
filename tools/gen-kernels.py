#!/usr/bin/env python3
"""Generates the kernels, the dispatch lists, the umbrella header and the docs' kernel table."""

from codegen import outputs
from codegen.formatting import format_c
from codegen.manifest import Family, Variant, load_families, load_isas
from codegen.templates import render

# Adapters need a library that Quern does not.
OUTSIDE_UMBRELLA = {"pthreadpool.h"}


def kernel_file(family: Family, variant: Variant) -> str:
    """Each variant has a file of its own, so that no name in a template can collide."""
    body = render(variant.template, first=True, **variant.context)
    return render("tools/codegen/kernel.c.j2", family=family, isa=variant.isa, body=body)


def generate() -> outputs.Outputs:
    families = load_families()
    isas = sorted(load_isas().values(), key=lambda isa: isa.lanes)
    files = {}
    for family in families:
        banner = outputs.banner(family.manifest)
        stem = f"{family.folder}/gen/{family.name}"
        for variant in family.variants:
            files[f"{stem}-{variant.label}.c"] = banner + kernel_file(family, variant)
        files[f"{stem}-variants.c"] = banner + render("tools/codegen/variants.c.j2", family=family)
    files = format_c(files)
    listing = render("tools/codegen/families.h.j2", families=families)
    files["src/ukernels/gen/families.h"] = outputs.banner("the manifests") + listing
    files["docs/kernels.md"] = render("tools/codegen/kernels.md.j2", families=families, isas=isas)
    headers = {path.name for path in outputs.ROOT.glob("include/quern/*.h")} - OUTSIDE_UMBRELLA
    files["include/quern.h"] = render("tools/codegen/umbrella.h.j2", headers=sorted(headers))
    return files


if __name__ == "__main__":
    outputs.run(__doc__, generate, owned=["src/ukernels/**/gen/*"])
