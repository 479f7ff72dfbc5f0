"""The DLL and the static library, under Wine."""

import re

import pytest
from commands import ROOT, SUMS, declared_functions, run
from systems import install

pytestmark = pytest.mark.xdist_group("mingw")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    toolchain = f"-DCMAKE_TOOLCHAIN_FILE={ROOT}/cmake/toolchains/x86_64-mingw.cmake"
    return install("windows", tmp_path_factory.mktemp("mingw"), toolchain, "-DQUERN_CPUINFO=OFF")


def objdump(*arguments):
    return run("x86_64-w64-mingw32-objdump", *arguments)


def imports(file):
    return set(re.findall(r"DLL Name: (\S+)", objdump("-p", file).replace("KERNEL32", "kernel32")))


@pytest.mark.parametrize("kind", ["static", "shared"])
def test_a_program_runs(folder, kind):
    program = folder / f"programs/with_{kind}.exe"
    assert ("quern.dll" in imports(program)) == (kind == "shared")
    assert run("wine", program, WINEPATH=folder / "prefix/bin") == SUMS


def test_the_dll_needs_only_windows(folder):
    assert imports(folder / "prefix/bin/quern.dll") == {"kernel32.dll", "msvcrt.dll"}


def test_the_dll_exports_what_the_headers_declare(folder):
    names = objdump("-p", folder / "prefix/bin/quern.dll").split("[Ordinal/Name Pointer] Table")[1]
    assert set(re.findall(r"^\t\[ *\d+\] (\w+)$", names, re.MULTILINE)) == declared_functions()


def test_no_wide_register_is_moved_as_if_the_stack_were_aligned(folder):
    code = objdump("-d", "--no-show-raw-insn", folder / "prefix/bin/quern.dll")
    moves = re.findall(r"\t(vmov\w+) +(?:%[yz]mm\d+,\S*\(%r[sb]p|\S*\(%r[sb]p\S*,%[yz]mm)", code)
    assert moves
    assert not [move for move in moves if move.startswith(("vmovap", "vmovdqa"))]
