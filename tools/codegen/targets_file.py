"""Reads and checks src/simd/targets.toml."""

import functools
import re

from codegen.targets import Architecture, Extension, Feature, Isa, Targets
from codegen.toml_table import Table

TARGETS_FILE = "src/simd/targets.toml"

_SHARED_KEYS = ["builds_if", "features", "capabilities"]
# A mask has 32 bits, and the getters keep one.
_MAX_FEATURES = 31


def _architecture(name: str, table: Table) -> Architecture:
    table.allow(["builds_if", "target_prefix", "target_separator"])
    prefix, separator = table.get("target_prefix", str, ""), table.get("target_separator", str, ",")
    return Architecture(name, table.get("builds_if", str), prefix, separator)


def _feature(name: str, table: Table) -> Feature:
    table.allow(["always", "cpuinfo", "cpuid", "xcr0", "hwcap", "test"])
    always = table.get("always", bool, False)
    cpuid, hwcap = tuple(table.get("cpuid", list, [])), tuple(table.get("hwcap", list, []))
    if always + bool(cpuid) + bool(hwcap) != 1:
        table.fail("give one of `cpuid`, `hwcap` and `always`")
    match cpuid:
        case () | (int(), int(), "eax" | "ebx" | "ecx" | "edx", int()):
            pass
        case _:
            table.fail('`cpuid` is [leaf, subleaf, register, bit], such as [7, 0, "ebx", 5]')
    match hwcap:
        case () | (0 | 1, int()):
            pass
        case _:
            table.fail("`hwcap` is [word, bit], with a word of 0 or 1")
    # Only on x86 do both compilers know what the CPU has.
    default_test = "true" if always else f'__builtin_cpu_supports("{name}")' if cpuid else None
    cpuinfo, xcr0 = table.get("cpuinfo", str, ""), table.get("xcr0", int, 0)
    return Feature(name, always, cpuinfo, cpuid, xcr0, hwcap, table.get("test", str, default_test))


def _shared_fields(
    name: str, table: Table, capabilities: tuple[str, ...]
) -> tuple[str, tuple[Feature, ...], tuple[str, ...]]:
    if not re.fullmatch("[a-z][a-z0-9]*", name):
        table.fail("the name becomes part of C names, so keep to lower-case letters and digits")
    features = tuple(_feature(*item) for item in table.tables("features").items())
    if not features and name != "scalar":
        table.fail("`features` is missing")
    own = table.choose_each("capabilities", "capability", {c: c for c in capabilities})
    return table.get("builds_if", str, ""), features, tuple(own)


def _add_isa(targets: Targets, name: str, table: Table) -> None:
    table.allow([*_SHARED_KEYS, "architecture", "vocabulary", "lanes", "registers"])
    architecture = None
    if name != "scalar":
        chosen = table.get("architecture", str)
        architecture = table.choose("architecture", chosen, targets.architectures)
    narrower = [isa for isa in targets.isas.values() if isa.architecture in (None, architecture)]
    if not narrower and name != "scalar":
        table.fail("scalar must be the first ISA")
    targets.isas[name] = Isa(
        name,
        narrower[-1] if narrower else None,
        *_shared_fields(name, table, targets.capabilities),
        architecture,
        table.check_file("vocabulary", "src/simd/" + table.get("vocabulary", str)),
        table.get("lanes", int),
        table.get("registers", int),
    )


def _add_extension(targets: Targets, name: str, table: Table) -> None:
    table.allow([*_SHARED_KEYS, "isa"])
    if name in targets.isas:
        table.fail("an ISA has this name")
    isa = table.choose("ISA", table.get("isa", str), targets.isas)
    fields = _shared_fields(name, table, targets.capabilities)
    targets.extensions[name] = Extension(name, isa, *fields)


@functools.cache
def load_targets() -> Targets:
    file = Table.read(TARGETS_FILE)
    file.allow(["capabilities", "architectures", "isas", "extensions"])
    architectures = {n: _architecture(n, t) for n, t in file.tables("architectures").items()}
    targets = Targets(tuple(file.get("capabilities", dict)), architectures, {}, {})
    for name, table in file.tables("isas").items():
        _add_isa(targets, name, table)
    for name, table in file.tables("extensions").items():
        _add_extension(targets, name, table)

    bits = [feature.bit for feature in targets.features]
    for feature in targets.features:
        if bits.count(feature.bit) > 1:
            file.fail(f"the feature `{feature.name}` is listed twice")
    if len(bits) > _MAX_FEATURES:
        file.fail(f"a feature mask holds {_MAX_FEATURES} features, and there are {len(bits)}")
    return targets
