"""Reads the families' kernel.toml files."""

import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from codegen.outputs import ROOT


@dataclass(frozen=True)
class Isa:
    name: str
    lanes: int
    registers: int
    vocabulary: str
    capabilities: tuple[str, ...]

    @property
    def guard(self) -> str:
        return f"QUERN_BUILDS_{self.name.upper()}"


@dataclass(frozen=True)
class Variant:
    family: str
    isa: Isa
    tile: str
    template: str
    extensions: list[str]
    parameters: dict[str, Any]

    @property
    def label(self) -> str:
        return f"{self.isa.name}_{self.tile}"

    @property
    def name(self) -> str:
        return f"quern_{self.family}_ukernel__{self.label}"

    @property
    def config(self) -> str:
        return f"quern_{self.family}_config__{self.label}"

    @property
    def features(self) -> str:
        extensions = [f"QUERN_FEATURE_{name.upper()}" for name in self.extensions]
        return " | ".join([f"QUERN_ISA_{self.isa.name.upper()}", *extensions])

    @property
    def context(self) -> dict[str, Any]:
        """What a kernel template or a tester's cases can use."""
        target = "SIMD_TARGET"
        if self.extensions:
            target = f'__attribute__((target(SIMD_FEATURES ",{",".join(self.extensions)}")))'
        targets = _load_targets()
        added = [targets["extensions"][name].get("capabilities", []) for name in self.extensions]
        capabilities = set(self.isa.capabilities).union(*added)
        return {
            "has": {name: name in capabilities for name in targets["capabilities"]},
            "vocabulary": self.isa.vocabulary,
            "family": self.family,
            "name": self.name,
            "label": self.label,
            "config": self.config,
            "isa": self.isa.name,
            "lanes": self.isa.lanes,
            "registers": self.isa.registers,
            "extensions": self.extensions,
            "target": target,
            **self.parameters,
        }


@dataclass(frozen=True)
class Family:
    name: str
    folder: str
    summary: str
    header: str
    tester: str
    benchmark: str | None
    variants: list[Variant]

    @property
    def manifest(self) -> str:
        return f"{self.folder}/kernel.toml"

    @property
    def is_public(self) -> bool:
        return self.header.startswith("quern/")


def _load_targets() -> dict[str, Any]:
    return tomllib.loads((ROOT / "src/simd/targets.toml").read_text("utf-8"))


def load_isas() -> dict[str, Isa]:
    return {
        name: Isa(
            name,
            entry["lanes"],
            entry["registers"],
            f"src/simd/{entry['vocabulary']}",
            tuple(entry.get("capabilities", [])),
        )
        for name, entry in _load_targets()["isas"].items()
    }


def _load_family(path: Path, isas: dict[str, Isa]) -> Family:
    name = path.parent.name
    folder = path.parent.relative_to(ROOT).as_posix()
    manifest = tomllib.loads(path.read_text("utf-8"))
    variants = []
    for entry in manifest["variants"]:
        parameters = {**manifest.get("defaults", {}), **entry}
        isa = isas[parameters.pop("isa")]
        tile = parameters.pop("tile_name").format(**parameters)
        template = parameters.pop("template")
        template = f"src/ukernels/{template}" if "/" in template else f"{folder}/{template}"
        extensions = parameters.pop("extensions", [])
        variants.append(Variant(name, isa, tile, template, extensions, parameters))

    if variants[-1].isa.name != "scalar":
        raise ValueError("the last variant must be scalar")
    if len({v.label for v in variants}) != len(variants):
        raise ValueError("two variants have one name")
    lanes = [v.isa.lanes for v in variants]
    if lanes != sorted(lanes, reverse=True):
        raise ValueError("variants must come best first, so wider ISAs before narrower ones")
    return Family(
        name,
        folder,
        manifest["summary"],
        manifest["header"],
        manifest["tester"],
        manifest.get("benchmark"),
        variants,
    )


def load_families() -> list[Family]:
    isas = load_isas()
    families = []
    for path in sorted(ROOT.glob("src/ukernels/*/*/kernel.toml"), key=lambda path: path.parent.name):
        try:
            families.append(_load_family(path, isas))
        except KeyError as error:
            sys.exit(f"{path.relative_to(ROOT)}: {error} is missing or unknown")
        except ValueError as error:
            sys.exit(f"{path.relative_to(ROOT)}: {error}")
    return families
