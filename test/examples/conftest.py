import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent.parent


@pytest.fixture(scope="session")
def samples():
    """The folder of the sample clip and photo."""
    return ROOT / "examples/data"


@pytest.fixture(scope="session")
def example():
    """Runs a C example, as `bazel build //examples:all` left it, and returns its output.

    With `fails=True` it must exit with 1, and its standard error is returned.
    """

    def run(name, *arguments, fails=False):
        command = [ROOT / "bazel-bin/examples" / name, *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, text=True, timeout=120)
        assert result.returncode == int(fails), result.stdout + result.stderr
        return result.stderr if fails else result.stdout

    return run
