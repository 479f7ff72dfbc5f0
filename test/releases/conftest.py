"""These tests need `bazel build //:libquern.so`, the package on PYTHONPATH, and Git's history."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from releases import RELEASES

import quern

ROOT = Path(__file__).parents[2]
LIBRARY = ROOT / "bazel-bin/libquern.so"


def run(*command, cwd):
    """The standard output of a command that must succeed."""
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, f"{command}\n{result.stdout[-3000:]}\n{result.stderr[-3000:]}"
    return result.stdout


@pytest.fixture(scope="session", params=RELEASES, ids=lambda release: release.version)
def release(request):
    return request.param


@pytest.fixture(scope="session")
def tree(release, tmp_path_factory):
    """The release's headers, examples and Python tests, without its library or its package."""
    folder = tmp_path_factory.mktemp(release.version)
    parts = ["include", "examples", "python/tests", "pyproject.toml"]
    run("git", "archive", "--output", folder / "parts.tar", release.commit, *parts, cwd=ROOT)
    run("tar", "-xf", "parts.tar", cwd=folder)
    return folder


@pytest.fixture
def example(tree, tmp_path):
    """Builds one of the release's C examples on today's library, and runs it in `tmp_path`."""

    def build_and_run(name, *arguments):
        sources = [tree / f"examples/{name}.c", *tree.glob("examples/support/*.c")]
        compiler = [os.environ.get("CC", "cc"), "-std=c11", f"-I{tree}", f"-I{tree}/include"]
        libraries = [LIBRARY, "-lsndfile", "-lstb", "-lpthreadpool", "-lm"]
        run(*compiler, *sources, *libraries, "-o", name, cwd=tmp_path)
        return run(tmp_path / name, *arguments, cwd=tmp_path)

    return build_and_run


@pytest.fixture
def python(tree):
    """Runs Python in the release's folder, where `import quern` gives today's package."""

    def run_python(*arguments):
        # The outer pytest's settings are not the inner one's.
        environment = {k: v for k, v in os.environ.items() if not k.startswith("PYTEST_")}
        environment["PYTHONPATH"] = str(Path(quern.__file__).resolve().parents[1])
        options = {"capture_output": True, "text": True, "timeout": 600}
        return subprocess.run([sys.executable, *arguments], cwd=tree, env=environment, **options)

    return run_python
