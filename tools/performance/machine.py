"""What the figures were measured on, and what the library costs to build there."""

import importlib.metadata
import json
import os
import platform
import subprocess
import tempfile
import time
from pathlib import Path

import quern

CONDA_PEERS = ["onednn", "fftw", "libopencv"]
PYTHON_PEERS = [
    "kaldi-native-fbank",
    "librosa",
    "ncnn",
    "numpy",
    "onnxruntime",
    "opencv-python-headless",
    "pillow",
    "pymicro-features",
    "scipy",
    "transformers",
]


def describe(peers: Path) -> str:
    info = quern.info()
    compiler = subprocess.check_output(["gcc", "--version"], text=True).splitlines()[0]
    records = [json.loads(path.read_text()) for path in sorted(peers.glob("conda-meta/*.json"))]
    versions = [f"{r['name']} {r['version']}" for r in records if r["name"] in CONDA_PEERS]
    versions += [f"{name} {importlib.metadata.version(name)}" for name in PYTHON_PEERS]
    return (
        f"- CPU: {info['cpu']}, {os.cpu_count()} logical cores, with Quern using {info['isa']}.\n"
        f"- Quern {info['version']}, built by {compiler}, with {' '.join(platform.libc_ver())}"
        f" and Python {platform.python_version()}.\n"
        f"- Peers, as conda-forge and PyPI package them: {', '.join(versions)}."
    )


def cost() -> str:
    # A compiler cache would make the build look free.
    environment = os.environ | {"CCACHE_DISABLE": "1"}
    with tempfile.TemporaryDirectory() as folder:
        start = time.monotonic()
        for step in (["-S", ".", "-B", folder, "-GNinja"], ["--build", folder, "--parallel", "2"]):
            subprocess.run(["cmake", *step], env=environment, stdout=subprocess.DEVNULL, check=True)
        seconds = time.monotonic() - start
        library = Path(folder, "libquern.so")
        subprocess.run(["strip", library], check=True)
        size = library.stat().st_size
    return (
        f"The stripped shared library is {size / 1000:.0f} KB, of a budget of 1 MB. A clean CMake"
        f" build of both libraries with two jobs takes {seconds:.0f} s, of a budget of 60."
    )
