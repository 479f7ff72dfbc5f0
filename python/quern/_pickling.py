"""Makes Quern's functions, methods and operators pickle and copy.

A function is stored by its name. An operator is stored as its class in `quern._core`, and the state

    (FORMAT, arguments, within_signal, attributes)

`arguments` are the keywords of the constructor: numbers, strings, tuples, and for an array a dict
of its "dtype" name, its "shape" and its little-endian "data" in C order. `attributes` are those of
a subclass, as `object.__getstate__` gives them.

Every later release opens every earlier format. To change what a stored argument means, raise FORMAT
and translate the old arguments in `_set_state`.
"""

import copyreg
import importlib
from typing import Any

import numpy as np

from quern import _core

FORMAT = 1


def _decode(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    if value["dtype"] == "bfloat16":
        # NumPy knows this name only once ml_dtypes is loaded.
        importlib.import_module("ml_dtypes")
    return np.frombuffer(value["data"], value["dtype"]).reshape(value["shape"])


def _get_state(op: Any) -> tuple[Any, ...]:
    within_signal = hasattr(op, "_is_within_signal") and op._is_within_signal()
    return FORMAT, op._arguments(), within_signal, object.__getstate__(op)


def _set_state(op: Any, state: tuple[Any, ...]) -> None:
    if state[0] != FORMAT:
        raise ValueError(
            f"this {type(op).__name__} was pickled in format version {state[0]!r}, and Quern "
            f"{_core.info()['version']} reads only version {FORMAT}: upgrade Quern"
        )
    _, arguments, within_signal, attributes = state
    # A subclass may have a constructor of its own.
    base: Any = next(cls for cls in type(op).__mro__ if cls in _OPERATORS)
    base.__init__(op, **{name: _decode(value) for name, value in arguments.items()})
    if within_signal:
        op._lose_signal()
    members, slots = attributes if isinstance(attributes, tuple) else (attributes, {})
    if members:
        vars(op).update(members)
    for name, value in slots.items():
        setattr(op, name, value)


def _reduce_operator(op: Any) -> tuple[Any, ...]:
    """As the default is from protocol 2, for every protocol."""
    return copyreg.__newobj__, (type(op),), op.__getstate__()  # type: ignore[attr-defined]


def _reduce_function(function: Any) -> str:
    return str(function.__qualname__)


def _reduce_bound_method(method: Any) -> tuple[Any, ...]:
    return getattr, (method.__self__, method.__name__)


_OPERATORS: list[Any] = [value for value in vars(_core).values() if hasattr(value, "_arguments")]

for _operator in _OPERATORS:
    _operator.__getstate__ = _get_state
    _operator.__setstate__ = _set_state
    _operator.__reduce__ = _reduce_operator

# nanobind's types are this module's alone, since it is built with a domain of its own.
copyreg.pickle(type(_core.info), _reduce_function)
copyreg.pickle(type(_core.Resampler.reset), _reduce_function)
copyreg.pickle(type(_core.Resampler.__new__(_core.Resampler).reset), _reduce_bound_method)
