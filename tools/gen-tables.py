#!/usr/bin/env python3
"""Writes src/tables/gen/<name>.h from the formulas in each tools/tables/<name>.py."""

import importlib
import pkgutil
import textwrap

import tables
from codegen import outputs


def generate() -> outputs.Outputs:
    files = {}
    for module in pkgutil.iter_modules(tables.__path__):
        arrays = importlib.import_module(f"tables.{module.name}").arrays()
        guard = f"QUERN_TABLES_{module.name.upper()}_H"
        text = outputs.banner(f"tools/tables/{module.name}.py")
        text += f"#ifndef {guard}\n#define {guard}\n\n#include <stdint.h>\n\n"
        for array in arrays:
            values = textwrap.indent(textwrap.fill(", ".join(array.values) + ",", 96), "    ")
            text += f"// {array.comment}\n"
            text += f"static const {array.type} {array.name}[{len(array.values)}] = {{\n"
            text += f"{values}\n}};\n\n"
        files[f"src/tables/gen/{module.name}.h"] = text + "#endif\n"
    return files


if __name__ == "__main__":
    outputs.run(__doc__, generate, owned=["src/tables/gen/*"])
