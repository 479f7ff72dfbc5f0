"""What the figures were measured on."""

import importlib.metadata
import json
import os
import platform
import subprocess
from pathlib import Path

import quern
from performance.record import Machine

CONDA_PEERS = ["onednn", "fftw", "libopencv"]
PYTHON_PEERS = [
    "ai-edge-litert",
    "ctranslate2",
    "cykooz.resizer",
    "kaldi-native-fbank",
    "librosa",
    "ncnn",
    "numpy",
    "onnxruntime",
    "opencv-python-headless",
    "pillow",
    "pymicro-features",
    "pywhispercpp",
    "scipy",
    "soxr",
    "transformers",
]


def describe(peers: Path) -> Machine:
    info = quern.info()
    compiler = subprocess.check_output(["gcc", "--version"], text=True).splitlines()[0]
    records = [json.loads(path.read_text()) for path in sorted(peers.glob("conda-meta/*.json"))]
    versions = {r["name"]: r["version"] for r in records if r["name"] in CONDA_PEERS}
    versions |= {name: importlib.metadata.version(name) for name in PYTHON_PEERS}
    versions["ipp"] = max(peers.glob("ipp-static-*")).name.removeprefix("ipp-static-")
    source = Path(os.environ["QUERN_LLAMA_CPP"]).name
    versions["ggml"] = versions["llama.cpp"] = f"of {source} (built for this CPU)"
    return Machine(
        cpu=info["cpu"],
        cores=os.cpu_count() or 1,
        isa=info["isa"],
        quern=info["version"],
        compiler=compiler,
        libc=" ".join(platform.libc_ver()),
        python=platform.python_version(),
        peers=versions,
    )
