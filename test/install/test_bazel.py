"""Other workspaces that depend on @quern. Stand-ins replace all that Bazel would download."""

import shutil
from pathlib import Path

import pytest
from commands import SUMS, run, shown

# These tests are of the build's wiring, so they leave out the vector kernels, which take most of
# its time, and the JVM need not optimise.
QUICK = "--copt=-DQUERN_PORTABLE"
STARTUP = ["--batch", "--host_jvm_args=-XX:TieredStopAtLevel=1"]

# What Bazel 7's own tools depend on.
MODULES = [
    "apple_support",
    "buildozer",
    "platforms",
    "protobuf",
    "rules_cc",
    "rules_java",
    "rules_license",
    "rules_proto",
    "rules_python",
    "zlib",
]

PLATFORMS_MODULE = """
bazel_dep(name = "rules_license", version = "0.0.7")
use_repo(use_extension("//host:extension.bzl", "host_platform"), "host_platform")
"""


def write(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.fixture(autouse=True)
def layout(source, consumer):
    """As the manual has it: the checkout is beside the user's project."""
    (consumer.parent / "quern").symlink_to(source)
    write(consumer / "BUILD", shown("# BUILD"))


def test_workspace(source, consumer, tmp_path):
    stand_ins = [
        f'local_repository(name = "{folder.name}", path = "{folder}")\n'
        for folder in (source / "third_party/stand_ins").iterdir()
    ]
    write(consumer / "WORKSPACE", shown("# WORKSPACE") + "".join(stand_ins))
    bazel = ["bazel", *STARTUP, f"--output_base={tmp_path}/output"]
    assert run(*bazel, "run", QUICK, "//:main", cwd=consumer) == SUMS
    assert "libcpuinfo" in run("readelf", "--dynamic", consumer / "bazel-bin/main")

    alone = "--define=quern_cpuinfo=off"
    assert run(*bazel, "run", QUICK, alone, "//:main", cwd=consumer) == SUMS
    assert "libcpuinfo" not in run("readelf", "--dynamic", consumer / "bazel-bin/main")


def test_module(source, consumer, tmp_path, bazel7):
    def bazel(*arguments):
        startup = ["--nosystem_rc", *STARTUP, f"--output_base={tmp_path}/output"]
        command = [bazel7 / "bin/bazel", *startup, *arguments]
        return run(*command, cwd=consumer, JAVA_HOME=bazel7 / "lib/jvm")

    write(consumer / "MODULE.bazel", shown("# MODULE.bazel"))

    modules = tmp_path / "modules"
    write(modules / "registry/empty")
    offline = [
        "--noenable_workspace",
        "--lockfile_mode=off",
        f"--registry=file://{modules}/registry",
    ]
    shutil.copytree(source / "third_party/stand_ins/rules_cc", modules / "rules_cc")
    install_base = Path(bazel("info", *offline, "install_base").strip())
    shutil.copytree(install_base / "platforms", modules / "platforms")
    write(modules / "rules_license/rules/BUILD")
    write(modules / "rules_license/rules/license.bzl", "def license(**kwargs):\n    pass\n")
    for name in MODULES:
        extra = PLATFORMS_MODULE if name == "platforms" else ""
        write(modules / name / "MODULE.bazel", f'module(name = "{name}")\n{extra}')
        (modules / name / "BUILD").touch()
        offline.append(f"--override_module={name}={modules / name}")

    # Bazel 8 refuses an empty glob.
    assert bazel("run", *offline, "--incompatible_disallow_empty_glob", QUICK, "//:main") == SUMS

    write(
        consumer / "own/BUILD", 'cc_library(name = "cpuinfo", visibility = ["//visibility:public"])'
    )
    flag = "--@quern//third_party:cpuinfo=//own:cpuinfo"
    libraries = bazel("cquery", *offline, flag, "filter(cpuinfo, kind(cc_library, deps(//:main)))")
    assert [line.split()[0] for line in libraries.splitlines()] == ["//own:cpuinfo"]
