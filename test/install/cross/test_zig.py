"""Arm's macOS and musl, with zig as the compiler. Only musl's programs can run here."""

import os
import re
from pathlib import Path

import pytest
import ziglang
from commands import ROOT, SUMS, declared_functions, run
from systems import install

ZIG = Path(ziglang.__file__).with_name("zig")


def llvm(tool):
    return f"llvm-{tool}-{os.environ['LLVM']}"


def options(system, target):
    values = {
        "QUERN_CPUINFO": "OFF",
        "CMAKE_SYSTEM_NAME": system,
        "CMAKE_SYSTEM_PROCESSOR": "aarch64",
        "CMAKE_C_COMPILER": f"{ZIG};cc;-target;{target}",
        # zig keeps a cache of its own, and adds debugging information unless told not to.
        "CMAKE_C_COMPILER_LAUNCHER": "",
        "CMAKE_C_FLAGS": "-Werror -g0",
        "CMAKE_BUILD_TYPE": "Release",
        "CMAKE_AR": f"/usr/bin/{llvm('ar')}",
        "CMAKE_RANLIB": f"/usr/bin/{llvm('ranlib')}",
        "CMAKE_INSTALL_NAME_TOOL": f"/usr/bin/{llvm('install-name-tool')}",
    }
    return [f"-D{name}={value}" for name, value in values.items()]


@pytest.fixture(scope="module")
def macos(tmp_path_factory):
    return install("macos", tmp_path_factory.mktemp("macos"), *options("Darwin", "aarch64-macos"))


@pytest.fixture(scope="module")
def musl(tmp_path_factory):
    return install("musl", tmp_path_factory.mktemp("musl"), *options("Linux", "aarch64-linux-musl"))


@pytest.mark.xdist_group("macos")
class TestMacos:
    @pytest.mark.parametrize("kind", ["static", "shared"])
    def test_a_program_links(self, macos, kind):
        program = macos / f"programs/with_{kind}"
        listing = run(llvm("objdump"), "--macho", "--private-header", "--dylibs-used", program)
        assert re.search(r"ARM64 .* EXECUTE", listing)
        assert ("libquern.1.dylib" in listing) == (kind == "shared")

    def test_the_library_exports_what_the_headers_declare(self, macos):
        library = macos / "prefix/lib/libquern.dylib"
        exports = run(llvm("objdump"), "--macho", "--exports-trie", library)
        assert set(re.findall(r" _([a-z]\w+)", exports)) == declared_functions()


@pytest.mark.xdist_group("musl")
class TestMusl:
    def test_a_program_runs(self, musl):
        assert run("qemu-aarch64", musl / "programs/with_static") == SUMS

    @pytest.mark.parametrize(
        ("cpu", "variant"),
        [("cortex-a53", "neon_4x"), ("neoverse-n1", "neon_dot_"), ("max", "neon_i8mm_")],
    )
    def test_extensions_are_found_without_cpuinfo(self, musl, tmp_path, cpu, variant):
        code = "#include <quern.h>\n#include <stdio.h>\n"
        code += "int main(void) { return puts(quern_get_i8_gemm_config()->name) < 0; }\n"
        (tmp_path / "main.c").write_text(code)
        assert variant in run("qemu-aarch64", "-cpu", cpu, link(musl, tmp_path / "main.c"))

    def test_the_examples_are_right(self, musl):
        assert run("qemu-aarch64", link(musl, ROOT / "examples/gemm.c")).startswith(
            "58 64\n139 154"
        )
        tanh = run("qemu-aarch64", link(musl, ROOT / "examples/tanh.c"))
        assert tanh.startswith("-0.7616 0.4621 1.0000 by quern_f32_vtanh_ukernel__neon")


def link(musl, source):
    program, prefix = musl / source.stem, musl / "prefix"
    library = [f"-I{prefix}/include", prefix / "lib/libquern.a"]
    run(ZIG, "cc", "-target", "aarch64-linux-musl", "-O2", source, *library, "-o", program)
    return program
