import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile

ROOT = Path(__file__).parent.parent.parent


@pytest.fixture(scope="session")
def samples():
    """The folder of the sample clip and photo."""
    return ROOT / "examples/data"


@pytest.fixture(scope="session")
def example():
    """Runs a C example, as `bazel build //examples:all` left it, and returns its output.

    With `fails=True` it must exit with 1, and its standard error is returned. Other options
    go to `subprocess.run`.
    """

    def run(name, *arguments, fails=False, **options):
        command = [ROOT / "bazel-bin/examples" / name, *map(str, arguments)]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        result = subprocess.run(command, text=True, timeout=120, **options)
        assert result.returncode == int(fails), (result.stdout, result.stderr)
        return result.stderr if fails else result.stdout

    return run


@pytest.fixture
def speech(samples):
    """Two seconds at 16 kHz, as int16."""
    return soundfile.read(samples / "speech.wav", frames=32000, dtype="int16")[0]


@pytest.fixture
def features(example, tmp_path):
    def run(audio, *preset, **options):
        example("features", audio, tmp_path / "out.npy", tmp_path / "out.png", *preset, **options)
        return np.load(tmp_path / "out.npy")

    return run
