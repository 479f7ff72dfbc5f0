"""The Python package, installed in new environments."""

import sys

import nanobind
import numpy
import pytest
from commands import SUMS, run

BUILD_FOLDER = "build-dir=build/wheel"
# pip's isolated build has these headers at a new path each time, which would defeat ccache.
STABLE_HEADERS = [
    f"--config-settings=cmake.define.nanobind_DIR={nanobind.cmake_dir()}",
    f"--config-settings=cmake.define.Python_NumPy_INCLUDE_DIR={numpy.get_include()}",
]


@pytest.fixture
def check_install(tmp_path, consumer):
    def check(requirement):
        python = tmp_path / "venv/bin/python"
        run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
        pip = [sys.executable, "-m", "pip", "--python", python]
        settings = [f"--config-settings={BUILD_FOLDER}", *STABLE_HEADERS]
        run(*pip, "install", "--no-compile", *settings, requirement)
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
