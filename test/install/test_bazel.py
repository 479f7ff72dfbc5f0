"""Other workspaces that depend on @quern. Stand-ins replace all that Bazel would download."""

import shutil
from pathlib import Path

from commands import SUMS, run

BUILD = """
load("@rules_cc//cc:defs.bzl", "cc_binary")
cc_binary(name = "main", srcs = ["main.c"], deps = ["@quern"])
"""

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


def test_workspace(source, consumer, tmp_path):
    folders = [source, *(source / "third_party/stand_ins").iterdir()]
    names = ["quern", *(folder.name for folder in folders[1:])]
    rules = [
        f'local_repository(name = "{name}", path = "{folder}")\n'
        for name, folder in zip(names, folders, strict=True)
    ]
    write(consumer / "WORKSPACE", "".join(rules))
    write(consumer / "BUILD", BUILD)
    bazel = ["bazel", *STARTUP, f"--output_base={tmp_path}/output"]
    assert run(*bazel, "run", QUICK, "//:main", cwd=consumer) == SUMS


def test_module(source, consumer, tmp_path, bazel7):
    def bazel(*arguments):
        startup = ["--nosystem_rc", *STARTUP, f"--output_base={tmp_path}/output"]
        command = [bazel7 / "bin/bazel", *startup, *arguments]
        return run(*command, cwd=consumer, JAVA_HOME=bazel7 / "lib/jvm")

    write(consumer / "BUILD", BUILD)
    write(
        consumer / "MODULE.bazel",
        'bazel_dep(name = "quern", version = "1.0.0")\n'
        'bazel_dep(name = "rules_cc", version = "0.0.17")\n'
        f'local_path_override(module_name = "quern", path = "{source}")\n',
    )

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

    assert bazel("run", *offline, QUICK, "//:main") == SUMS
