"""Builds CTranslate2's models from their specifications, since its converters need PyTorch."""

import tempfile
from typing import Any

import numpy as np

from hub_model import Weights


def set_linear(spec: Any, weights: Weights, *names: str) -> None:
    """Several names make one layer, with their outputs side by side."""
    parts = [weights[f"{name}.weight"] for name in names]
    spec.weight = np.concatenate(parts)
    if any(f"{name}.bias" in weights for name in names):
        zeros = (np.zeros(len(part), np.float32) for part in parts)
        spec.bias = np.concatenate([*map(weights.get, (f"{name}.bias" for name in names), zeros)])


def load(spec: Any, runtime: Any, compute_type: str = "float32") -> Any:
    """A filled specification as a `runtime`, such as ctranslate2.Generator, on one thread."""
    spec.validate()
    spec.optimize()
    with tempfile.TemporaryDirectory() as folder:
        spec.save(folder)
        return runtime(folder, compute_type=compute_type, intra_threads=1)
