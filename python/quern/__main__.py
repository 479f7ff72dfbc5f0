"""Prints the CPU and the variant picked for each kernel family."""

import quern


def main() -> None:
    info = quern.info()
    extensions = f" with {', '.join(info['extensions'])}" if info["extensions"] else ""
    print(f"Quern {quern.__version__} on {info['cpu']}, using {info['isa']}{extensions}")
    width = max(map(len, info["kernels"]))
    for family, variant in info["kernels"].items():
        print(f"  {family:{width}}  {variant}")


if __name__ == "__main__":
    main()
