"""Counts the test cases in folders of JUnit XML, and prints `N passed, N failed`.

Each folder is one stage. A file named `failed` in it means that the stage failed, which counts as
one failure if none of its tests did. A skipped test is a failure, unless it is a variant that this
machine's CPU cannot run: test/support/variants.cc checks that, and says "needs <feature>".
"""

import re
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def outcome(case: ElementTree.Element, may_lack_isa: bool) -> str:
    if case.find("failure") is not None or case.find("error") is not None:
        return "failed"
    skip = case.find("skipped")
    if skip is None and case.get("status") != "notrun":
        return "passed"
    reason = "disabled" if skip is None else skip.get("message", "")
    if may_lack_isa and re.search(r"^needs (sse41|avx2|avx512\w*)$", reason, re.MULTILINE):
        return "skipped"
    print(f"Unexpected skip: {case.get('classname')}.{case.get('name')}: {reason}")
    return "failed"


def tally(stage: Path) -> Counter[str]:
    counts = Counter(
        # An emulated CPU is given only the tests that it should be able to run.
        outcome(case, may_lack_isa=not report.name.startswith("emulated-"))
        for report in stage.glob("*.xml")
        for case in ElementTree.parse(report).iter("testcase")
    )
    if (stage / "failed").exists():
        counts["failed"] = max(counts["failed"], 1)
    return counts


def main() -> int:
    total = sum((tally(Path(stage)) for stage in sys.argv[1:]), Counter[str]())
    skipped = f", {total['skipped']} skipped" if total["skipped"] else ""
    print(f"{total['passed']} passed, {total['failed']} failed{skipped}")
    return int(total["failed"] != 0)


if __name__ == "__main__":
    sys.exit(main())
