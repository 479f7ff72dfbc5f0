"""A family of kernels, as its manifest describes it."""

from dataclasses import dataclass
from typing import Any

from codegen.targets import Target


@dataclass(frozen=True)
class Variant:
    folder: str
    config_type: str
    target: Target
    tile: str
    template: str
    parameters: dict[str, Any]

    @property
    def family(self) -> str:
        return self.folder.rpartition("/")[2]

    @property
    def label(self) -> str:
        return f"{self.target.isa.name}_{self.tile}"

    @property
    def name(self) -> str:
        return f"quern_{self.family}_ukernel__{self.label}"

    @property
    def config(self) -> str:
        return f"quern_{self.family}_config__{self.label}"

    @property
    def suite(self) -> str:
        """The googletest suite of its generated cases."""
        return f"{self.family}_{self.label}".upper()

    @property
    def built_ins(self) -> dict[str, Any]:
        names = ["family", "folder", "name", "label", "config", "config_type"]
        return {name: getattr(self, name) for name in names} | self.target.context

    @property
    def context(self) -> dict[str, Any]:
        """What a kernel template or a tester's cases can use."""
        return self.built_ins | self.parameters


@dataclass(frozen=True)
class Family:
    name: str
    manifest: str
    summary: str
    header: str
    config_type: str
    tester: str
    benchmark: str
    variants: list[Variant]
    face_of: str
    internal_because: str

    @property
    def folder(self) -> str:
        return self.manifest.rpartition("/")[0]

    @property
    def is_public(self) -> bool:
        return self.header.startswith("quern/")

    def source_of(self, variant: Variant) -> str:
        return f"{self.folder}/gen/{self.name}-{variant.label}.c"
