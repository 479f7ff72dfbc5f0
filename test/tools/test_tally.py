"""CI's tally: a whole run passes only if every variant, and every skipped case, ran somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
# From the generated tests, and so not by the tally's own reading of the manifests.
SUITES = sorted(
    {
        suite
        for file in ROOT.glob("test/gen/*.cc")
        for suite in re.findall(r"^TEST\((\w+),", file.read_text(), re.MULTILINE)
    }
)


def case(suite, name="a", body=""):
    return f'<testcase classname="{suite}" name="{name}" status="run">{body}</testcase>'


def skipped(reason):
    return case(SUITES[0], "b", f'<skipped message="file.cc:1&#10;{reason}"/>')


EVERY_VARIANT = [case(suite) for suite in SUITES]


@pytest.fixture
def tally(tmp_path):
    def run(scope, *stages):
        folders = [tmp_path / str(index) for index in range(len(stages))]
        for folder, cases in zip(folders, stages, strict=True):
            folder.mkdir(exist_ok=True)
            (folder / "report.xml").write_text(f"<testsuites>{''.join(cases)}</testsuites>")
        result = subprocess.run(
            [sys.executable, ROOT / ".ci/tally.py", "--scope", scope, *folders],
            env=os.environ | {"PYTHONPATH": str(ROOT / "tools")},
            capture_output=True,
            text=True,
        )
        assert result.returncode == int(", 0 failed" not in result.stdout), result.stderr
        return result.stdout

    return run


def test_a_case_that_passes_on_another_cpu_is_not_skipped(tally):
    printed = tally("whole", [*EVERY_VARIANT, skipped("needs avx512")], [case(SUITES[0], "b")])
    assert printed.endswith(f"\n{len(SUITES) + 1} passed, 0 failed, 0 skipped\n")


def test_a_variant_that_ran_nowhere_fails(tally):
    printed = tally("whole", [c for c in EVERY_VARIANT if "U8_RESIZE_AVX512_VNNI" not in c])
    assert "No test of this variant passed: quern_u8_resize_ukernel__avx512_vnni" in printed
    assert ", 1 failed" in printed


def test_a_case_that_ran_nowhere_fails_only_a_whole_run(tally):
    cases = [*EVERY_VARIANT, skipped("needs avx512vnni")]
    assert tally("whole", cases).endswith(", 1 failed, 1 skipped\n")
    assert tally("some", cases).endswith(", 0 failed, 1 skipped\n")


def test_any_other_skip_fails(tally):
    assert ", 1 failed" in tally("some", [skipped("needs coffee")], [case(SUITES[0], "b")])


def test_a_pass_elsewhere_excuses_no_failure(tally):
    assert ", 1 failed" in tally("whole", EVERY_VARIANT, [case(SUITES[0], body="<failure/>")])


def test_a_stage_may_fail_with_no_failed_case(tally, tmp_path):
    (tmp_path / "0").mkdir()
    (tmp_path / "0/failed").touch()
    assert tally("some", [case("A")]).endswith("1 passed, 1 failed, 0 skipped\n")
