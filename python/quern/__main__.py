"""Prints the CPU and the variant picked for each kernel family."""

import argparse
import math
import sys

import quern
from quern import _bench


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m quern", description=__doc__)
    summary = "time the main kernels beside this machine's peaks, as a report in Markdown"
    commands = parser.add_subparsers(dest="command", title="commands")
    bench = commands.add_parser("bench", help=summary, description=f"T{summary[1:]}.")
    bench.add_argument("--seconds", type=float, default=60, help="how long to take (default: 60)")
    bench.add_argument(
        "--megabytes",
        type=int,
        help="the MiB that time memory, well over the caches (default: up to 256)",
    )
    arguments = parser.parse_args()
    if arguments.command == "bench":
        if not 0 < arguments.seconds < math.inf:
            bench.error("--seconds must be a positive number")
        if arguments.megabytes is not None and not 1 <= arguments.megabytes <= 1024:
            bench.error("--megabytes must be from 1 to 1024")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    info = quern.info()
    extensions = f" with {', '.join(info['extensions'])}" if info["extensions"] else ""
    title = f"Quern {quern.__version__} on {info['cpu']}, using {info['isa']}{extensions}"
    if arguments.command == "bench":
        print(title)
        _bench.run(arguments.seconds, arguments.megabytes)
        return
    width = max(map(len, info["kernels"]))
    rows = [f"  {family:{width}}  {variant}" for family, variant in info["kernels"].items()]
    # In one write, so that a reader such as head cannot close the pipe halfway.
    sys.stdout.write("\n".join([title, *rows, ""]))


if __name__ == "__main__":
    main()
