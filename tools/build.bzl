"""Compiler options, and the rule for a layer of the library."""

load("@rules_cc//cc:defs.bzl", "cc_library")

_COMMON = [
    "-Wall",
    "-Wextra",
    # Kernels and references fuse by name only, so that every ISA rounds where the contract says.
    "-ffp-contract=off",
]

# Kernels are optimised in every build mode. There are no -m flags: src/simd has target attributes.
# -fno-fast-math undoes a consumer's -ffast-math, and comes first because it resets other options.
C_OPTIONS = ["-fno-fast-math"] + _COMMON + [
    "-std=c11",
    "-O2",
    "-fno-math-errno",
    # A short loop that straddles a fetch window loses a tenth, by the luck of the link.
    "-falign-loops=32",
    # So that a linker's --gc-sections leaves a program only what it calls.
    "-ffunction-sections",
    "-fdata-sections",
    "-Wmissing-prototypes",
    "-Wshadow",
    "-Wvla",
]

TEST_OPTIONS = _COMMON + ["-std=c++17", "-O1"]

BENCHMARK_OPTIONS = _COMMON + ["-std=c++17", "-O2"]

def by_system(linux, macos, windows):
    """Linker options. Any other system gets Linux's."""
    return select({
        "@bazel_tools//src/conditions:darwin": macos,
        "@bazel_tools//src/conditions:windows": windows,
        "//conditions:default": linux,
    })

def quern_layer(name, **kwargs):
    """A layer of the library, from all the C files in its package."""
    cc_library(
        name = name,
        srcs = native.glob(["**/*.c"], allow_empty = True),
        hdrs = native.glob(["**/*.h"]),
        copts = C_OPTIONS + ["-fvisibility=hidden"],
        linkstatic = True,
        **kwargs
    )
