"""The same values in each awkward form that a caller might hand over."""

import ctypes
import tracemalloc

import numpy as np


class DLPackOnly:
    """Another framework's tensor: DLPack is the only way to its memory."""

    def __init__(self, array):
        self._array = array

    def __dlpack__(self, **options):
        return self._array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self._array.__dlpack_device__()


class DLPackBfloat16(DLPackOnly):
    """NumPy exports no bfloat16, so this exports uint16 and changes the type's code."""

    def __dlpack__(self, stream=None):
        capsule = self._array.view(np.uint16).__dlpack__()
        pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
            ("PyCapsule_GetPointer", ctypes.pythonapi)
        )(capsule, b"dltensor")
        # After the data's address, the device and the rank. 4 is kDLBfloat.
        ctypes.c_uint8.from_address(pointer + ctypes.sizeof(ctypes.c_void_p) + 12).value = 4
        return capsule


def peak_memory(call):
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def _filled(view, values):
    view[...] = values
    return view


def sliced(x):
    spread = np.zeros([2 * extent + 1 for extent in x.shape], x.dtype)
    return _filled(spread[(*[slice(1, None, 2)] * x.ndim, ...)], x)


def cropped(x):
    padded = np.zeros([extent + 3 for extent in x.shape], x.dtype)
    return _filled(padded[(*[slice(1, -2)] * x.ndim, ...)], x)


def transposed(x):
    return x.copy(order="F")


def flipped(x):
    return _filled(np.zeros(x.shape, x.dtype)[(*[slice(None, None, -1)] * x.ndim, ...)], x)


def unaligned(x):
    return _filled(np.ndarray(x.shape, x.dtype, bytearray(x.nbytes + 1), offset=1), x)


def in_records(x):
    """Strides that are no whole number of elements."""
    return _filled(np.zeros(x.shape, [("value", x.dtype), ("pad", np.uint8)])["value"], x)


def byte_swapped(x):
    return x.astype(x.dtype.newbyteorder()) if x.dtype.kind in "uifc" else x.copy()


def read_only(x):
    x = x.copy()
    x.flags.writeable = False
    return x


def dlpack(x):
    """NumPy exports no bfloat16, which goes as it is."""
    return DLPackOnly(sliced(x)) if x.dtype.kind in "uifc" else x


# Each takes an array, and gives an equal one. Use them with pytest.mark.parametrize.
OUTPUT_FORMS = [np.copy, sliced, cropped, transposed, flipped, unaligned, in_records, byte_swapped]
INPUT_FORMS = [*OUTPUT_FORMS, read_only, dlpack]


def check_forms(call, x):
    """Checks that call(x, out=...) gives the same bits for every form of `x` and of `out`."""
    expected = call(x)
    for form in INPUT_FORMS:
        assert call(form(x)).tobytes() == expected.tobytes(), f"{form.__name__} input"
    for form in OUTPUT_FORMS:
        out = form(np.ones_like(expected))
        assert call(x, out=out) is out
        assert out.astype(expected.dtype).tobytes() == expected.tobytes(), f"{form.__name__} out"
