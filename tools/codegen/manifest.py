"""Reads and checks the families' kernel.toml files."""

import itertools
import re
from pathlib import PurePosixPath

from codegen.families import Family, Variant
from codegen.outputs import ROOT
from codegen.targets import Target
from codegen.targets_file import load_targets
from codegen.toml_table import Table

# A variant's other keys are its template's parameters.
_VARIANT_KEYS = {"isa", "extensions", "template", "tile_name"}


def _target(table: Table) -> Target:
    targets = load_targets()
    isa = table.choose("ISA of targets.toml", table.get("isa", str), targets.isas)
    extensions = table.choose_each("extensions", "extension of targets.toml", targets.extensions)
    for extension in extensions:
        if extension.base not in isa.lineage:
            table.fail(f"`{extension.name}` extends {extension.base.name}, not {isa.name}")
    return targets.target(isa, extensions)


def _tile(table: Table, parameters: dict[str, object]) -> str:
    pattern = table.get("tile_name", str)
    try:
        tile = pattern.format(**parameters)
    except KeyError as error:
        table.fail(f"`tile_name` uses `{error.args[0]}`, which this variant does not set")
    except (AttributeError, IndexError, TypeError, ValueError) as error:
        table.fail(f"`tile_name` is not a format over this variant's keys: {error}")
    if not re.fullmatch(r"\w+", tile, re.ASCII):
        table.fail(f"`tile_name` gives `{tile}`, which cannot end a C name")
    return tile


def _variant(folder: PurePosixPath, config_type: str, table: Table) -> Variant:
    parameters = {key: value for key, value in table.entries.items() if key not in _VARIANT_KEYS}
    template = table.get("template", str)
    path = table.check_file(
        "template", f"{'src/ukernels' if '/' in template else folder}/{template}"
    )
    tile = _tile(table, parameters)
    variant = Variant(str(folder), config_type, _target(table), tile, path, parameters)
    for key in parameters.keys() & variant.built_ins.keys():
        table.fail(f"the generator sets `{key}`, so a parameter needs another name")
    return variant


def _check_order(file: Table, variants: list[Variant]) -> None:
    for earlier, later in itertools.combinations(variants, 2):
        if earlier.label == later.label:
            file.fail(f"two variants are named {later.label}: give one a `tile_name` of its own")
        if later.target != earlier.target and later.target.covers(earlier.target):
            file.fail(f"the best comes first, so {later.label} must come before {earlier.label}")
    if not variants or variants[-1].target.name != "scalar":
        file.fail("the last variant must be scalar, so that every CPU has one")


def _family(manifest: str) -> Family:
    file = Table.read(manifest)
    file.allow(["summary", "header", "config_type", "tester", "benchmark", "defaults", "variants"])
    folder = PurePosixPath(manifest).parent
    config_type = file.get("config_type", str, f"quern_{folder.name}_config")
    variants = []
    for number, entry in enumerate(file.get("variants", list), 1):
        if not isinstance(entry, dict):
            file.fail(f'variant {number} must be a table, such as {{ isa = "scalar" }}')
        table = Table(f"{manifest}, variant {number}", file.get("defaults", dict, {}) | entry)
        variants.append(_variant(folder, config_type, table))
    _check_order(file, variants)

    summary, header, tester = (file.get(key, str) for key in ("summary", "header", "tester"))
    benchmark = file.get("benchmark", str, "")
    family = Family(
        folder.name, manifest, summary, header, config_type, tester, benchmark, variants
    )
    file.check_file("header", f"include/{header}" if family.is_public else header)
    for suffix in ("h", "cases.j2"):
        file.check_file("tester", f"test/testers/{tester}.{suffix}")
    if benchmark:
        file.check_file("benchmark", f"bench/support/{benchmark}.h")
    return family


def load_families() -> list[Family]:
    families: dict[str, Family] = {}
    for path in sorted(ROOT.glob("src/ukernels/*/*/kernel.toml")):
        family = _family(path.relative_to(ROOT).as_posix())
        if family.name in families:
            Table(family.manifest, {}).fail(f"{families[family.name].folder} has the same name")
        families[family.name] = family
    return [families[name] for name in sorted(families)]
