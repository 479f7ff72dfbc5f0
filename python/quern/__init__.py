"""CPU microkernels for on-device inference: the same code, and the same bits, as the C library.

Calls take NumPy or DLPack arrays and return NumPy arrays. They never convert a dtype unasked, and
they release the GIL. `out=` names an array to write the result to, and `threads=` spreads an
operator's work without changing a bit of its result. Functions and operators pickle.
"""

from quern import _pickling  # noqa: F401
from quern._core import *  # noqa: F403
from quern._core import info

__version__ = info()["version"]
