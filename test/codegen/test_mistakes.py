"""The generators say where a mistake is, and what would be right."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
FOLDER = "src/ukernels/group/f32_demo"
MANIFEST = f"{FOLDER}/kernel.toml"
TARGETS = "src/simd/targets.toml"
TEMPLATE = f"{FOLDER}/demo.c.j2"

FILES = {
    MANIFEST: """
summary = "A family"
header = "quern/demo.h"
tester = "demo"
defaults = { template = "demo.c.j2", tile_name = "u{tile}" }
variants = [
  { isa = "neon", tile = 16, extensions = ["dotprod"] },
  { isa = "neon", tile = 8 },
  { isa = "avx2", tile = 8 },
  { isa = "scalar", tile = 1 },
]
""",
    TEMPLATE: '// As "neon" does.\n{% include "demo-scalar.j2" if has.bytes else "other.j2" %}\n',
    "include/quern/demo.h": "",
    "test/testers/demo.h": "",
    "test/testers/demo.cases.j2": "",
}

CHECK = """
from codegen.manifest import load_families
from codegen.template_style import check_templates
load_families()
raise SystemExit("\\n".join(check_templates("src")) or None)
"""


@pytest.fixture
def tree(tmp_path):
    for folder in ("tools/codegen", "src/simd"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    return tmp_path


def complaint(tree):
    command = [sys.executable, "-c", CHECK]
    result = subprocess.run(command, cwd=tree / "tools", capture_output=True, text=True)
    assert bool(result.returncode) == bool(result.stderr)
    return result.stderr


def test_a_family_needs_no_isa_but_scalar(tree):
    assert complaint(tree) == ""


@pytest.mark.parametrize(
    ("file", "right", "wrong", "message"),
    [
        (MANIFEST, "summary =", "summary", "line 2"),
        (MANIFEST, "summary", "sumary", "Did you mean `summary`?"),
        (MANIFEST, 'tester = "demo"', "", "`tester` is missing"),
        (MANIFEST, 'tester = "demo"', "tester = 1", "`tester` must be a string, not 1"),
        (MANIFEST, '"demo"', '"other"', "test/testers/other.h, which does not exist"),
        (MANIFEST, '"demo.c.j2"', '"x.j2"', f"{FOLDER}/x.j2, which does not exist"),
        (MANIFEST, '"quern/demo.h"', '"include/quern/demo.h"', "a reason in `internal_because`"),
        (MANIFEST, "tester =", 'internal_because = "x"\ntester =', "either a header under quern/"),
        (MANIFEST, "tester =", 'face_of = "f32_x"\ntester =', "`f32_x` is no internal family"),
        (MANIFEST, '"avx2"', '"avx"', "variant 3: `avx` is no ISA"),
        (MANIFEST, '["dotprod"]', '["dot"]', "variant 1: `dot` is no extension"),
        (MANIFEST, '["dotprod"]', '["avxvnni"]', "`avxvnni` extends avx2, not neon"),
        (MANIFEST, "tile = 1 ", "tyle = 1 ", "variant 4: `tile_name` uses `tile`"),
        (MANIFEST, "u{tile}", "u-{tile}", "`u-16`, which cannot end a C name"),
        (MANIFEST, "tile = 1 ", "tile = 1, lanes = 2 ", "the generator sets `lanes`"),
        (MANIFEST, "tile = 16", "tile = 8", "two variants are named neon_u8"),
        (MANIFEST, '"neon", tile = 8', '"sse41", tile = 8', "avx2_u8 must come before sse41_u8"),
        (MANIFEST, '"avx2"', '"neon", extensions = ["i8mm"], tile_name = "x"', "before neon_u8"),
        (MANIFEST, '"scalar"', '"sse41"', "the last variant must be scalar"),
        (TARGETS, '"masked_memory"', '"masked"', "isas.scalar: `masked` is no capability"),
        (TARGETS, '"arm/neon.h"', '"neon.h"', "src/simd/neon.h, which does not exist"),
        (TARGETS, '[1, 0, "ecx", 19]', "[1, 19]", "`cpuid` is [leaf, subleaf, register, bit]"),
        (TARGETS, "always = true", 'cpuinfo = "arm_neon"', "one of `cpuid`, `hwcap` and `always`"),
        (TARGETS, "features.avx512vl", "features.avx2", "the feature `avx2` is listed twice"),
        (TEMPLATE, "does.", "x" * 88, ":1: 101 columns"),
        (TEMPLATE, "has.bytes", '\n"__avx512" in name', ':3: "__avx512" names a target'),
        (TEMPLATE, "// As", "#if QUERN_BUILDS_NEON //", ":1: QUERN_BUILDS_NEON names a target"),
    ],
)
def test_a_mistake_is_named(tree, file, right, wrong, message):
    text = (tree / file).read_text()
    assert right in text
    (tree / file).write_text(text.replace(right, wrong, 1))
    said = complaint(tree)
    assert said.startswith(file)
    assert message in said
