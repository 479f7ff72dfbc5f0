"""Reads and checks the families' kernel.toml files."""

import dataclasses
import itertools
import re
from pathlib import PurePosixPath

from codegen.families import Family, Variant
from codegen.outputs import ROOT
from codegen.targets import Target
from codegen.targets_file import load_targets
from codegen.toml_table import Table

_FAMILY_KEYS = [
    *("summary", "header", "internal_because", "config_type", "tester", "benchmark"),
    *("face_of", "also_calls", "defaults", "variants"),
]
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


def _parameters(table: Table) -> dict[str, object]:
    return {key: value for key, value in table.entries.items() if key not in _VARIANT_KEYS}


def _template(folder: PurePosixPath, table: Table) -> str:
    name = table.get("template", str)
    return table.check_file("template", f"{'src/ukernels' if '/' in name else folder}/{name}")


def _variant(folder: PurePosixPath, config_type: str, table: Table) -> Variant:
    parameters = _parameters(table)
    path = _template(folder, table)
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


def _own_variants(file: Table, folder: PurePosixPath, config_type: str) -> list[Variant]:
    variants = []
    for number, entry in enumerate(file.get("variants", list), 1):
        if not isinstance(entry, dict):
            file.fail(f'variant {number} must be a table, such as {{ isa = "scalar" }}')
        place = f"{folder}/kernel.toml, variant {number}"
        table = Table(place, file.get("defaults", dict, {}) | entry)
        variants.append(_variant(folder, config_type, table))
    _check_order(file, variants)
    return variants


def _runnable(family: Family, first: int, target: Target) -> list[str]:
    """The configs from `first` on that every CPU with `target` can run."""
    return [v.config for v in family.variants[first:] if target.covers(v.target)]


def _face_variants(
    file: Table, folder: PurePosixPath, config_type: str, internal: dict[str, Family]
) -> list[Variant]:
    """One for each of the wrapped family's, with its target, its tile and its parameters."""
    inner = file.choose("internal family", file.get("face_of", str), internal)
    other = file.choose("internal family", file.get("also_calls", str, inner.name), internal)
    if "variants" in file.entries:
        file.fail(f"a face takes its variants from {inner.name}, so it lists none")
    defaults = Table(f"{folder}/kernel.toml", file.get("defaults", dict))
    variants = []
    for index, each in enumerate(inner.variants):
        configs = {
            "wrapped": _runnable(inner, index, each.target),
            "also_called": _runnable(other, 0, each.target)[0],
        }
        variants.append(
            dataclasses.replace(
                each,
                folder=str(folder),
                config_type=config_type,
                template=_template(folder, defaults),
                parameters=each.parameters | _parameters(defaults) | configs,
            )
        )
    return variants


def _family(manifest: str, file: Table, internal: dict[str, Family]) -> Family:
    file.allow(_FAMILY_KEYS)
    folder = PurePosixPath(manifest).parent
    config_type = file.get("config_type", str, f"quern_{folder.name}_config")
    face_of = file.get("face_of", str, "")
    if face_of:
        variants = _face_variants(file, folder, config_type, internal)
    else:
        variants = _own_variants(file, folder, config_type)

    family = Family(
        name=folder.name,
        manifest=manifest,
        summary=file.get("summary", str),
        header=(header := file.get("header", str)),
        config_type=config_type,
        tester=(tester := file.get("tester", str)),
        benchmark=(benchmark := file.get("benchmark", str, "")),
        variants=variants,
        face_of=face_of,
        internal_because=file.get("internal_because", str, ""),
    )
    if family.is_public == bool(family.internal_because):
        file.fail("a family has either a header under quern/, or a reason in `internal_because`")
    file.check_file("header", f"include/{header}" if family.is_public else header)
    for suffix in ("h", "cases.j2"):
        file.check_file("tester", f"test/testers/{tester}.{suffix}")
    if benchmark:
        file.check_file("benchmark", f"bench/support/{benchmark}.h")
    return family


def load_families() -> list[Family]:
    paths = sorted(ROOT.glob("src/ukernels/*/*/kernel.toml"))
    files = {name: Table.read(name) for name in (p.relative_to(ROOT).as_posix() for p in paths)}
    families: dict[str, Family] = {}
    # Faces come last, after the families that they wrap.
    for manifest, file in sorted(files.items(), key=lambda item: "face_of" in item[1].entries):
        internal = {name: each for name, each in families.items() if not each.is_public}
        family = _family(manifest, file, internal)
        if family.name in families:
            file.fail(f"{families[family.name].folder} has the same name")
        families[family.name] = family
    return [families[name] for name in sorted(families)]
