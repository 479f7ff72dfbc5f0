"""What kernels are compiled for. src/simd/targets.toml explains each field."""

import re
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Architecture:
    name: str
    builds_if: str
    target_prefix: str
    target_separator: str

    @property
    def guard(self) -> str:
        return f"QUERN_ARCH_{self.name.upper()}"


@dataclass(frozen=True)
class Feature:
    name: str
    always: bool
    cpuinfo: str
    cpuid: tuple[Any, ...]
    xcr0: int
    hwcap: tuple[int, ...]
    test: str

    @property
    def bit(self) -> str:
        return "QUERN_FEATURE_" + re.sub(r"\W", "", self.name).upper()


@dataclass(frozen=True)
class Addition:
    """What an ISA and an extension have in common: each adds features to an ISA, `base`."""

    name: str
    base: "Isa | None"
    builds_if: str
    features: tuple[Feature, ...]
    capabilities: tuple[str, ...]

    @property
    def guard(self) -> str:
        return f"QUERN_BUILDS_{self.name.upper()}"


@dataclass(frozen=True)
class Isa(Addition):
    architecture: Architecture | None
    vocabulary: str
    lanes: int
    registers: int

    @property
    def mask(self) -> str:
        return f"QUERN_ISA_{self.name.upper()}"

    @property
    def lineage(self) -> list["Isa"]:
        """The ISAs that a CPU with this one can run, from scalar to this."""
        return [*(self.base.lineage if self.base else []), self]


@dataclass(frozen=True)
class Extension(Addition):
    base: Isa

    @property
    def mask(self) -> str:
        return f"QUERN_EXTENSION_{self.name.upper()}"


@dataclass(frozen=True)
class Target:
    """An ISA with some extensions: what one file is compiled for."""

    isa: Isa
    extensions: tuple[Extension, ...]
    all_capabilities: tuple[str, ...]

    @property
    def parts(self) -> list[Isa | Extension]:
        return [self.isa, *self.extensions]

    @property
    def name(self) -> str:
        return "_".join(part.name for part in self.parts)

    @property
    def needs(self) -> str:
        """As the tests' ReportMissingVariant takes it."""
        return " ".join(part.name for part in self.parts)

    @property
    def guard(self) -> str:
        return " && ".join(part.guard for part in self.parts)

    @property
    def mask(self) -> str:
        return " | ".join(part.mask for part in self.parts)

    @property
    def header(self) -> str:
        """A file includes this first, under `guard`, to have the vocabulary."""
        return f"src/simd/gen/{self.name}.h"

    @property
    def attribute(self) -> str:
        """The target attribute's string. It is empty for an architecture's baseline."""
        additions: list[Addition] = [*self.isa.lineage, *self.extensions]
        names = [f.name for addition in additions for f in addition.features if not f.always]
        architecture = self.isa.architecture
        if architecture is None or not names:
            return ""
        return architecture.target_prefix + architecture.target_separator.join(names)

    @property
    def has(self) -> dict[str, bool]:
        return {
            c: any(c in part.capabilities for part in self.parts) for c in self.all_capabilities
        }

    @property
    def context(self) -> dict[str, Any]:
        """What a template knows of its target."""
        return {
            "has": self.has,
            "vocabulary": self.isa.vocabulary,
            "lanes": self.isa.lanes,
            "registers": self.isa.registers,
            "target": "SIMD_TARGET",
        }

    def covers(self, other: "Target") -> bool:
        """Whether every CPU that runs this also runs `other`."""
        return other.isa in self.isa.lineage and set(other.extensions) <= set(self.extensions)


@dataclass(frozen=True)
class Targets:
    """The whole of targets.toml."""

    capabilities: tuple[str, ...]
    architectures: dict[str, Architecture]
    isas: dict[str, Isa]
    extensions: dict[str, Extension]

    @property
    def additions(self) -> list[Isa | Extension]:
        return [*self.isas.values(), *self.extensions.values()]

    @property
    def features(self) -> list[Feature]:
        return [feature for addition in self.additions for feature in addition.features]

    @property
    def basic(self) -> list[Target]:
        """Each ISA alone, and with each of its own extensions."""
        alone = [self.target(isa, []) for isa in self.isas.values()]
        return alone + [self.target(e.base, [e]) for e in self.extensions.values()]

    def target(self, isa: Isa, extensions: list[Extension]) -> Target:
        ordered = tuple(e for e in self.extensions.values() if e in extensions)
        return Target(isa, ordered, self.capabilities)
