"""Reads the families' kernel.toml files."""

import re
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
        return {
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
    summary: str
    header: str
    tester: str
    benchmark: str | None
    variants: list[Variant]

    @property
    def folder(self) -> str:
        return f"src/ukernels/{self.name}"

    @property
    def manifest(self) -> str:
        return f"{self.folder}/kernel.toml"

    @property
    def is_public(self) -> bool:
        return self.header.startswith("quern/")


def load_isas() -> dict[str, Isa]:
    """An ISA is a header in src/simd that states its lanes and registers."""
    isas = {}
    for header in sorted((ROOT / "src/simd").glob("*.h")):
        sizes = dict(re.findall(r"#define SIMD_(LANES|REGISTERS) (\d+)", header.read_text("utf-8")))
        if sizes:
            isas[header.stem] = Isa(header.stem, int(sizes["LANES"]), int(sizes["REGISTERS"]))
    return isas


def _load_family(path: Path, isas: dict[str, Isa]) -> Family:
    name = path.parent.name
    manifest = tomllib.loads(path.read_text("utf-8"))
    variants = []
    for entry in manifest["variants"]:
        parameters = {**manifest.get("defaults", {}), **entry}
        isa = isas[parameters.pop("isa")]
        tile = parameters.pop("tile_name").format(**parameters)
        template = parameters.pop("template")
        if "/" not in template:
            template = f"{name}/{template}"
        extensions = parameters.pop("extensions", [])
        variants.append(
            Variant(name, isa, tile, f"src/ukernels/{template}", extensions, parameters)
        )

    if missing := isas.keys() - {v.isa.name for v in variants if not v.extensions}:
        raise ValueError(f"no variant for {', '.join(sorted(missing))}")
    if len({v.label for v in variants}) != len(variants):
        raise ValueError("two variants have one name")
    lanes = [v.isa.lanes for v in variants]
    if lanes != sorted(lanes, reverse=True):
        raise ValueError("variants must come best first, so wider ISAs before narrower ones")
    return Family(
        name,
        manifest["summary"],
        manifest["header"],
        manifest["tester"],
        manifest.get("benchmark"),
        variants,
    )


def load_families() -> list[Family]:
    isas = load_isas()
    families = []
    for path in sorted(ROOT.glob("src/ukernels/*/kernel.toml")):
        try:
            families.append(_load_family(path, isas))
        except KeyError as error:
            sys.exit(f"{path.relative_to(ROOT)}: {error} is missing or unknown")
        except ValueError as error:
            sys.exit(f"{path.relative_to(ROOT)}: {error}")
    return families
