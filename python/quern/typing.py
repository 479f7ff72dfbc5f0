"""The types that Quern's signatures name."""

from typing import Any, Protocol, TypeAlias, TypedDict

import numpy.typing


class SupportsDLPack(Protocol):
    """An array of another framework, such as a PyTorch or JAX tensor."""

    def __dlpack_device__(self) -> tuple[Any, int]: ...


Array: TypeAlias = numpy.typing.NDArray[Any]
ArrayLike: TypeAlias = numpy.typing.ArrayLike | SupportsDLPack


class Info(TypedDict):
    """What `quern.info()` returns."""

    version: str
    cpu: str
    isa: str
    kernels: dict[str, str]
