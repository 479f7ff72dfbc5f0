"""What the library costs to build and to link, beside its budgets."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

from performance.record import Cost


def stripped_kilobytes(file: Path) -> float:
    subprocess.run(["strip", file], check=True)
    return round(file.stat().st_size / 1000, 1)


def measure() -> list[Cost]:
    # A compiler cache would make the build look free.
    environment = os.environ | {"CCACHE_DISABLE": "1"}
    with tempfile.TemporaryDirectory() as folder:
        start = time.monotonic()
        for step in (["-S", ".", "-B", folder, "-GNinja"], ["--build", folder, "--parallel", "2"]):
            subprocess.run(["cmake", *step], env=environment, stdout=subprocess.DEVNULL, check=True)
        seconds = round(time.monotonic() - start)
        library = stripped_kilobytes(Path(folder, "libquern.so"))
        program = Path(folder, "tanh")
        inputs = ["examples/tanh.c", f"{folder}/libquern.a", "-lcpuinfo", "-lm", "-pthread"]
        link = ["cc", "-O2", "-Iinclude", *inputs, "-Wl,--gc-sections", "-o", str(program)]
        subprocess.run(link, check=True)
        example = stripped_kilobytes(program)
    linked = "examples/tanh.c, linked to the static library with `--gc-sections` and stripped"
    return [
        Cost("The shared library, stripped", "KB", library, 2500),
        Cost("A clean CMake build of both libraries, with two jobs", "s", seconds, 150),
        Cost(linked, "KB", example, 64),
    ]
