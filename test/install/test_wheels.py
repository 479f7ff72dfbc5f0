"""The Python package, installed in new environments."""

import sys

import pytest
from commands import SUMS, run

BUILD_FOLDER = "build-dir=build/wheel"


@pytest.fixture
def check_install(tmp_path, consumer):
    def check(requirement):
        python = tmp_path / "venv/bin/python"
        run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
        pip = [sys.executable, "-m", "pip", "--python", python]
        run(*pip, "install", "--no-compile", "--config-settings", BUILD_FOLDER, requirement)
        assert run(python, "main.py", cwd=consumer) == SUMS
        assert "quern_f32_gemm_ukernel__" in run(python, "-m", "quern", cwd=consumer)
        (package,) = tmp_path.glob("venv/lib/*/site-packages/quern")
        assert "class Conv2d" in (package / "_core.pyi").read_text()
        assert (package / "py.typed").exists()

    return check


def test_a_wheel_built_from_the_sdist(source, tmp_path, check_install):
    # With no --sdist or --wheel, `build` makes the wheel from the sdist.
    dist = tmp_path / "dist"
    run(sys.executable, "-m", "build", "--no-isolation", f"-C{BUILD_FOLDER}", "-o", dist, source)
    (wheel,) = dist.glob("*.whl")
    check_install(wheel)


def test_pip_install_from_git(source, check_install):
    check_install(f"git+{source.as_uri()}")
