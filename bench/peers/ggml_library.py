"""ggml's CPU library, which `tools/dev bench` builds for this CPU, reached through ctypes."""

import ctypes
import os
from collections.abc import Callable
from ctypes import c_bool, c_char_p, c_int, c_int64, c_size_t, c_void_p
from functools import partial
from typing import Any

import numpy as np
from gguf import GGMLQuantizationType

from quern.typing import Array

_FOLDER = f"{os.environ['QUERN_LLAMA_CPP']}/llama_cpp/lib"
# The second links the first, and so has its symbols too.
_, _LIBRARY = (ctypes.CDLL(f"{_FOLDER}/libggml-{n}.so") for n in ("base", "cpu"))


class _InitParams(ctypes.Structure):
    _fields_ = (("mem_size", c_size_t), ("mem_buffer", c_void_p), ("no_alloc", c_bool))


def _function(name: str, *arguments: Any, result: Any = c_void_p) -> Callable[..., Any]:
    return ctypes.CFUNCTYPE(result, *arguments)((f"ggml_{name}", _LIBRARY))


_init = _function("init", _InitParams)
_new_tensor = _function("new_tensor_2d", c_void_p, c_int, c_int64, c_int64)
_mul_mat = _function("mul_mat", c_void_p, c_void_p, c_void_p)
_new_graph = _function("new_graph", c_void_p)
_expand = _function("build_forward_expand", c_void_p, c_void_p)
_allocate = _function("backend_alloc_ctx_tensors_from_buft", c_void_p, c_void_p)
_free = _function("backend_buffer_free", c_void_p)
_set = _function("backend_tensor_set", c_void_p, c_void_p, c_size_t, c_size_t)
_get = _function("backend_tensor_get", c_void_p, c_void_p, c_size_t, c_size_t)
_compute = _function("backend_graph_compute", c_void_p, c_void_p)
_supports = _function("backend_supports_op", c_void_p, c_void_p, result=c_bool)

_BACKEND = _function("backend_cpu_init")()
_function("backend_cpu_set_n_threads", c_void_p, c_int)(_BACKEND, 1)
_PLAIN = _function("backend_cpu_buffer_type")()


def _repacking_buffer_type() -> int:
    address = _function("backend_reg_get_proc_address", c_void_p, c_char_p)(
        _function("backend_cpu_reg")(), b"ggml_backend_dev_get_extra_bufts"
    )
    kinds = ctypes.CFUNCTYPE(ctypes.POINTER(c_void_p), c_void_p)(address)(None)
    name = _function("backend_buft_name", c_void_p, result=c_char_p)
    return int(next(kind for kind in kinds if name(kind) == b"CPU_REPACK"))


class Product:
    """x @ blocks.T on one thread, with x in place. ggml repacks only some formats on each CPU."""

    def __init__(self, x: Array, blocks: Array, kind: GGMLQuantizationType, repack: bool) -> None:
        self._shape = len(x), len(blocks)
        constants, work = (_init(_InitParams(1 << 18, None, True)) for _ in range(2))
        weight = _new_tensor(constants, kind, x.shape[1], len(blocks))
        rows = _new_tensor(work, GGMLQuantizationType.F32, x.shape[1], len(x))
        self._output = _mul_mat(work, weight, rows)
        graph = _new_graph(work)
        _expand(graph, self._output)
        self._buffers = [
            _allocate(constants, _repacking_buffer_type() if repack else _PLAIN),
            _allocate(work, _PLAIN),
        ]
        self.is_supported = bool(_supports(_BACKEND, self._output))
        if self.is_supported:
            _set(weight, blocks.ctypes.data, 0, blocks.nbytes)
            _set(rows, x.ctypes.data, 0, x.nbytes)
        self.invoke: Callable[[], object] = partial(_compute, _BACKEND, graph)

    def output(self) -> Array:
        y = np.empty(self._shape, np.float32)
        _get(self._output, y.ctypes.data, 0, y.nbytes)
        return y

    def close(self) -> None:
        for buffer in self._buffers:
            _free(buffer)
