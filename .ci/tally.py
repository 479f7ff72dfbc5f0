"""Counts the test cases in folders of JUnit XML, and prints `N passed, N failed, N skipped`.

Each folder is one stage. A file named `failed` in it means that the stage failed, which counts as
one failure if none of its tests did.

A test may stand aside only for a feature that its CPU lacks: test/support/variants.cc checks that,
and says "needs <feature>". If it passed on another CPU, it is counted there alone. Any other skip
is a failure.
"""

import argparse
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

from codegen.manifest import load_families
from codegen.targets_file import load_targets

# A suite's name, and the case's.
Case = tuple[str, str]


@dataclass
class Tally:
    passed: list[Case] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    stood_aside: set[Case] = field(default_factory=set)

    def add_case(self, element: ElementTree.Element, stage: str) -> None:
        case = (element.get("classname", ""), element.get("name", ""))
        skip = element.find("skipped")
        if element.find("failure") is not None or element.find("error") is not None:
            self.failures.append(f"Failed in {stage}: {'.'.join(case)}")
        elif skip is None and element.get("status") != "notrun":
            self.passed.append(case)
        elif is_for_a_feature(reason := "disabled" if skip is None else skip.get("message", "")):
            self.stood_aside.add(case)
        else:
            self.failures.append(f"Unexpected skip in {stage}: {'.'.join(case)}: {reason}")

    def add_stage(self, folder: Path) -> None:
        before = len(self.failures)
        for report in sorted(folder.rglob("*.xml")):
            for element in ElementTree.parse(report).iter("testcase"):
                self.add_case(element, folder.name)
        if (folder / "failed").exists() and len(self.failures) == before:
            self.failures.append(f"The stage {folder.name} failed")

    @property
    def skipped(self) -> set[Case]:
        return self.stood_aside - set(self.passed)

    def require_every_variant(self) -> None:
        suites = {suite for suite, _ in self.passed}
        variants = [variant for family in load_families() for variant in family.variants]
        unproven = [variant.name for variant in variants if variant.suite not in suites]
        self.failures += [f"No test of this variant passed: {name}" for name in unproven]
        self.failures += [f"No CPU ran {'.'.join(case)}" for case in sorted(self.skipped)]
        print(f"{len(variants) - len(unproven)} of the manifests' {len(variants)} variants ran")


def is_for_a_feature(reason: str) -> bool:
    names = "|".join(addition.name for addition in load_targets().additions)
    return re.search(f"^needs ({names})$", reason, re.MULTILINE) is not None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--scope",
        choices=["stage", "some", "whole"],
        required=True,
        help="a whole run must have run every variant, and every case that stood aside",
    )
    parser.add_argument("stages", nargs="+", type=Path)
    arguments = parser.parse_args()

    tally = Tally()
    for stage in arguments.stages:
        tally.add_stage(stage)
    if arguments.scope == "whole":
        tally.require_every_variant()
    for failure in tally.failures:
        print(failure)
    counts = f"{len(tally.passed)} passed, {len(tally.failures)} failed"
    if arguments.scope != "stage":
        counts += f", {len(tally.skipped)} skipped"
    elif tally.skipped:
        counts += f", {len(tally.skipped)} left to another CPU"
    print(counts)
    return int(bool(tally.failures))


if __name__ == "__main__":
    sys.exit(main())
