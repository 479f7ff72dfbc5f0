"""The CMake build, as C programs meet it."""

import re

import pytest
from commands import ROOT, SUMS, declared_functions, run, shown

# One worker takes them all, so that there is one install.
pytestmark = pytest.mark.xdist_group("cmake")


def needs_libquern(program):
    return "[libquern.so.1]" in run("readelf", "--dynamic", program)


def pkg_config_static(prefix):
    query = ["pkg-config", "--cflags", "--libs", "--static", "quern"]
    flags = run(*query, PKG_CONFIG_PATH=prefix / "lib/pkgconfig")
    return flags.replace("-lquern", "-l:libquern.a").split()


def check_cmake_consumer(consumer, build, option):
    run("cmake", "-S", consumer, "-B", build, "-DCMAKE_BUILD_TYPE=Release", option)
    run("cmake", "--build", build)
    for kind in ("quern", "static", "shared"):
        assert run(build / f"with_{kind}") == SUMS
        assert needs_libquern(build / f"with_{kind}") == (kind == "shared")


def test_find_package(prefix, consumer):
    check_cmake_consumer(consumer, consumer / "build", f"-DCMAKE_PREFIX_PATH={prefix}")


def test_the_cmake_lines_of_the_manual(prefix, consumer):
    start = "cmake_minimum_required(VERSION 3.21)\nproject(main C)\nadd_executable(main main.c)\n"
    (consumer / "CMakeLists.txt").write_text(start + shown("find_package"))
    run("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=consumer)
    run("cmake", "--build", "build", cwd=consumer)
    assert run(consumer / "build/main") == SUMS


def test_add_subdirectory(source, consumer):
    check_cmake_consumer(consumer, source / "build/consumer", f"-DQUERN_SOURCE={source}")


@pytest.mark.parametrize("static", [False, True])
def test_pkg_config(prefix, consumer, static):
    if static:
        run("cc", "main.c", *pkg_config_static(prefix), cwd=consumer)
    else:
        run("sh", "-c", shown("cc "), cwd=consumer, PKG_CONFIG_PATH=prefix / "lib/pkgconfig")
    assert needs_libquern(consumer / "a.out") != static
    assert run(consumer / "a.out", LD_LIBRARY_PATH=prefix / "lib") == SUMS


def test_the_readme_example_builds_against_an_install(prefix, tmp_path):
    code = re.search(r"```c\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]
    flags = [f"-I{prefix}/include", f"-L{prefix}/lib", "-lquern"]
    run("cc", "-x", "c", "-", *flags, stdin=code, cwd=tmp_path)
    assert run(tmp_path / "a.out", LD_LIBRARY_PATH=prefix / "lib").startswith("-0.7616 0.4621 1.0")


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("standard", ["c99", "c11", "c++17"])
def test_each_header_compiles_alone_and_clean(prefix, compiler, standard):
    warnings = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Wundef", "-Werror"]
    language = standard.rstrip("0123456789")
    command = [compiler, f"-std={standard}", *warnings, "-fsyntax-only", "-x", language, "-"]
    headers = [path.relative_to(ROOT / "include") for path in ROOT.glob("include/**/*.h")]
    assert headers
    for header in headers:
        run(*command, f"-I{prefix}/include", stdin=f"#include <{header}>\n")


@pytest.mark.parametrize("build", ["cmake", "bazel"])
def test_the_exports_are_the_functions_that_the_headers_declare(prefix, build):
    library = prefix / "lib/libquern.so" if build == "cmake" else ROOT / "bazel-bin/libquern.so"
    exported = set(run("nm", "--dynamic", "--defined-only", "--just-symbols", library).split())
    assert exported == declared_functions()
    assert all(name.startswith("quern_") for name in exported)


def test_the_static_library_keeps_to_its_prefix(prefix):
    symbols = run("nm", "--extern-only", "--defined-only", "-j", prefix / "lib/libquern.a").split()
    assert "quern_initialize" in symbols
    assert [name for name in symbols if not name.startswith("quern_")] == []


def test_the_library_neither_prints_nor_aborts(prefix):
    imported = run("nm", "--dynamic", "--undefined-only", "-j", prefix / "lib/libquern.so")
    forbidden = r"^_*(v?f?printf|f?puts|putchar|f?write|perror|abort|exit|assert_fail|feset\w+)"
    assert re.findall(forbidden + r"(?:_chk)?@", imported, re.MULTILINE) == []


def test_the_library_has_one_allocator(prefix):
    """So the trials of test/robustness, which wrap it, see every allocation."""
    listing = run("nm", "--print-file-name", "--undefined-only", prefix / "lib/libquern.a")
    callers = re.findall(r"([\w.-]+): +U (?:\w*alloc|\w*memalign|mmap|strn?dup)$", listing, re.M)
    assert callers == ["posix.c.o"]
    assert re.findall(r"([\w.-]+): +U quern_platform_allocate$", listing, re.M) == ["memory.c.o"]


def test_the_stripped_library_is_within_its_budget(prefix):
    assert (prefix / "lib/libquern.so").stat().st_size <= 2_500_000


def test_a_static_program_takes_in_only_the_kernels_that_it_uses(prefix, tmp_path):
    flags = [*pkg_config_static(prefix), "-O2", "-Wl,--gc-sections", "-s"]
    run("cc", ROOT / "examples/tanh.c", *flags, cwd=tmp_path)
    assert not needs_libquern(tmp_path / "a.out")
    assert run(tmp_path / "a.out").startswith("-0.7616 0.4621 1.0")
    assert (tmp_path / "a.out").stat().st_size <= 64_000
