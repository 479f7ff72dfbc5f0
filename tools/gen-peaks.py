#!/usr/bin/env python3
"""Generates the loops with which `python -m quern bench` finds a machine's peaks."""

from codegen import outputs
from codegen.formatting import format_c
from codegen.targets_file import load_targets
from codegen.template_style import check_templates
from codegen.templates import render

FOLDER = "python/src/peaks"


def generate() -> outputs.Outputs:
    targets = load_targets().basic
    loops, listing = f"{FOLDER}/loops.c.j2", f"{FOLDER}/list.c.j2"
    files = {f"{FOLDER}/gen/list.c": outputs.banner(listing) + render(listing, targets=targets)}
    for target in targets:
        text = render(loops, each=target, **target.context)
        files[f"{FOLDER}/gen/loops-{target.name}.c"] = outputs.banner(loops) + text
    return format_c(files)


if __name__ == "__main__":
    outputs.run(__doc__, generate, [f"{FOLDER}/gen/*"], lambda: check_templates(FOLDER))
