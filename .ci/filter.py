"""Prints the googletest filter for an emulated CPU.

A variant's cases are in a suite of their own, and so are a vocabulary's. An operator's end in the
level that they run at, as in "/avx512" or "/neon_dotprod_i8mm". Suites with "Large" in their name
would take too long.
"""

import argparse

from codegen.manifest import load_families
from codegen.targets import Target
from codegen.targets_file import load_targets


def patterns() -> dict[str, Target]:
    """Every test that needs an ISA or an extension matches one of these."""
    found = {f"{v.suite}.*": v.target for family in load_families() for v in family.variants}
    for target in load_targets().basic:
        found[f"SIMD_{target.name.upper()}.*"] = target
        found[f"*/{target.isa.name}{'_*' if target.extensions else ''}"] = target
    return found


def main() -> None:
    targets = load_targets()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--isa",
        action="append",
        default=[],
        choices=targets.isas,
        help="test it, with no extension",
    )
    parser.add_argument("--extensions", choices=targets.architectures, help="test all that it has")
    parser.add_argument("--only", action="store_true", help="leave out the tests that need no ISA")
    arguments = parser.parse_args()

    def is_wanted(target: Target) -> bool:
        if target.extensions and target.isa.architecture:
            return bool(target.isa.architecture.name == arguments.extensions)
        return target.isa.name in arguments.isa

    tests = patterns()
    wanted = [pattern for pattern, target in tests.items() if is_wanted(target)]
    unwanted = [pattern for pattern in tests if pattern not in wanted]
    print(f"{':'.join(wanted)}-*Large*" if arguments.only else f"*-*Large*:{':'.join(unwanted)}")


if __name__ == "__main__":
    main()
