import os
import shutil
import subprocess
from pathlib import Path

import pytest
from commands import HERE, ROOT, run


@pytest.fixture(scope="session", autouse=True)
def outside_the_checkout(tmp_path_factory):
    """Nothing may reach the checkout's package, and ccache sees every copy of the source alike."""
    top = tmp_path_factory.getbasetemp()
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("PYTHONPATH", raising=False)
        patch.setenv("TMPDIR", str(tmp_path_factory.mktemp("tmp")))
        patch.setenv("CCACHE_BASEDIR", str(top))
        yield


@pytest.fixture(scope="session")
def source(tmp_path_factory):
    """A new Git repository of the checkout's files, as they are now."""
    copy = tmp_path_factory.mktemp("quern")
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).splitlines():
        if (ROOT / name).exists():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    git = ["git", "-C", copy, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    run(*git, "init")
    run(*git, "add", ".")
    run(*git, "commit", "--no-gpg-sign", "--message=Snapshot")
    return copy


@pytest.fixture(scope="session")
def prefix(source, tmp_path_factory):
    """A CMake install, moved after it was made."""
    build = source / "build/cmake"
    folder = tmp_path_factory.mktemp("install")
    no_python = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("Python", "Python3")]
    run("cmake", "-S", source, "-B", build, "-DCMAKE_INSTALL_LIBDIR=lib", *no_python)
    run("cmake", "--build", build)
    run("cmake", "--install", build, "--strip", "--prefix", folder / "first")
    shutil.rmtree(build)
    return (folder / "first").rename(folder / "moved")


@pytest.fixture
def consumer(tmp_path):
    return shutil.copytree(HERE / "consumer", tmp_path / "consumer")


@pytest.fixture(scope="session")
def bazel7():
    """A conda-forge environment with Bazel 7. `.ci/run install` makes it."""
    return Path(os.environ["QUERN_BAZEL7"])
