"""Builds and installs Quern for another system, and builds a user's program on that."""

import shutil

from commands import HERE, ROOT, run


def install(name, folder, *options):
    """The build stays in build/NAME, where a stage may already have made it."""
    build = ROOT / "build" / name
    run("cmake", "-S", ROOT, "-B", build, *options, CCACHE_BASEDIR=ROOT)
    run("cmake", "--build", build, "--target", "quern_static", "quern_shared", CCACHE_BASEDIR=ROOT)
    run("cmake", "--install", build, "--prefix", folder / "prefix")
    shutil.copytree(HERE / "consumer", folder / "consumer")
    package = f"-Dquern_DIR={folder}/prefix/lib/cmake/quern"
    run("cmake", "-S", folder / "consumer", "-B", folder / "programs", package, *options)
    run("cmake", "--build", folder / "programs")
    return folder
