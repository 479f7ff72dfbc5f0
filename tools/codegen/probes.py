"""The sources that compile test/simd's probes for each ISA and extension."""

import re
import sys

from codegen.outputs import ROOT, Outputs, banner
from codegen.targets import Targets
from codegen.targets_file import TARGETS_FILE
from codegen.templates import render

OPERATIONS = "test/simd/operations.h"
# An operation's name starts with the type of its vector. Helpers start with simd_.
DEFINITION = re.compile(r"^(?:SIMD_INLINE [^(]*\W|#define )(v\w+)\(", re.MULTILINE)
PROBE = re.compile(r"^[A-Z]+\([^()]*?\b(v[a-z0-9]+_\w+)[,)]", re.MULTILINE)


def _require_probes() -> None:
    probed = set(PROBE.findall((ROOT / OPERATIONS).read_text("utf-8")))
    for header in sorted(ROOT.glob("src/simd/**/*.h")):
        for name in DEFINITION.findall(header.read_text("utf-8")):
            if name not in probed:
                sys.exit(f"{header.relative_to(ROOT)}: {name} has no probe in {OPERATIONS}")


def probe_files(targets: Targets) -> Outputs:
    _require_probes()
    headed = [c for c in targets.capabilities if (ROOT / f"src/simd/scalar/scalar-{c}.h").exists()]
    # An extension changes the vocabulary only through its capabilities.
    probed = [t for t in targets.basic if all(extension.capabilities for extension in t.extensions)]
    files = {"vocabularies": render("tools/codegen/vocabularies.c.j2", targets=probed)}
    for each in probed:
        context = {**each.context, "name": each.name, "each": each, "headed": headed}
        files[each.name] = render("tools/codegen/probes.c.j2", **context)
    return {f"test/simd/gen/{name}.c": banner(TARGETS_FILE) + text for name, text in files.items()}
