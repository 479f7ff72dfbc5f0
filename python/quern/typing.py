"""The types that Quern's signatures name."""

from collections.abc import Sequence
from typing import Any, Protocol, SupportsFloat, SupportsIndex, TypeAlias, TypedDict

import numpy.typing


class SupportsDLPack(Protocol):
    """An array of another framework, such as a PyTorch or JAX tensor."""

    def __dlpack_device__(self) -> tuple[Any, int]: ...


Array: TypeAlias = numpy.typing.NDArray[Any]
ArrayLike: TypeAlias = numpy.typing.ArrayLike | SupportsDLPack
# A float must be whole, as 16000.0 is.
Integer: TypeAlias = SupportsIndex | SupportsFloat
Integers: TypeAlias = Integer | Sequence[Integer]
Flag: TypeAlias = bool | numpy.bool_ | int
# (min, max), where None is no bound.
Clamp: TypeAlias = Sequence[SupportsFloat | None] | Array


class Info(TypedDict):
    """What `quern.info()` returns."""

    version: str
    cpu: str
    isa: str
    extensions: list[str]
    kernels: dict[str, str]
