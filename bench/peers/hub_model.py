"""A model as Hugging Face publishes it, read without PyTorch."""

import json
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  It teaches NumPy the bf16 of some files.
import numpy as np
from huggingface_hub import snapshot_download
from safetensors.numpy import load_file

from quern.typing import Array

Weights = dict[str, Array]


def download(name: str) -> Path:
    """The folder of its JSON files and its weights."""
    return Path(snapshot_download(name, allow_patterns=["*.json", "model.safetensors"]))


def read_json(folder: Path, name: str) -> Any:
    return json.loads((folder / f"{name}.json").read_text("utf-8"))


def read_weights(folder: Path) -> Weights:
    """In f32, by their names without "model."."""
    return {
        name.removeprefix("model."): values.astype(np.float32, copy=False)
        for name, values in load_file(folder / "model.safetensors").items()
    }
