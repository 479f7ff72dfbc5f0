"""An ISA with only the base vocabulary joins a family, or is told which capability it lacks."""

import dataclasses
import subprocess

import pytest

from codegen.manifest import load_families
from codegen.outputs import ROOT
from codegen.templates import render

NEEDS = {
    "interleave": "bytes",
    "u8_resize": "bytes",
    "i16_micro_frontend": "pairs",
    "i8_table": "byte_shuffles",
}
NEEDS |= {f"{name}_matmul": "blocks" for name in ("q8_0", "q4_0", "q4_k", "q6_k")}


def bare_variants():
    """The four-lane variants that need no extension, with no capability."""
    for family in load_families():
        for variant in family.variants:
            if variant.target.isa.lanes == 4 and not variant.target.extensions:
                isa = dataclasses.replace(variant.target.isa, capabilities=())
                target = dataclasses.replace(variant.target, isa=isa)
                bare = dataclasses.replace(variant, target=target)
                yield pytest.param(family, bare, id=f"{family.name}-{variant.label}")
                break


@pytest.mark.parametrize(("family", "variant"), list(bare_variants()))
def test_a_bare_isa(family, variant):
    if family.name in NEEDS:
        with pytest.raises(SystemExit, match=f"needs the capability `{NEEDS[family.name]}`"):
            render(variant.template, **variant.context)
        return
    # scalar.h declares the base vocabulary and no more, so any other name is an error.
    source = f'#include "src/simd/gen/scalar.h"\n#include "{family.header}"\n'
    source += render(variant.template, **variant.context)
    command = ["cc", "-std=c11", "-I.", "-Iinclude", "-Werror=implicit-function-declaration"]
    subprocess.run(
        [*command, "-fsyntax-only", "-xc", "-"], input=source.encode(), cwd=ROOT, check=True
    )
