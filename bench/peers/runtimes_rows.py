"""Softmax, layer norm and GELU in cache, beside the faster of ONNX Runtime and XNNPACK.

Each writes to an output that it already has. Their Python differs, so each is timed less its call
on a tiny input.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from onnx import TensorProto, helper, numpy_helper

import quern
from compare import is_chosen, report, require_same, time_in_turns
from litert_model import LiteRT, Model, Tensor
from onnx_session import one_thread_session
from quern.typing import Array
from samples import random_tensor

EPSILON = 1e-5


class Runner(NamedTuple):
    call: Callable[[], object]
    output: Callable[[], Array]


def in_quern(function: Callable[..., Array], x: Array, *arguments: Any) -> Runner:
    y = random_tensor(*x.shape)
    return Runner(partial(function, x, *arguments, out=y), lambda: y)


def in_onnx_runtime(kind: str, x: Array, *constants: Array, **attributes: Any) -> Runner:
    weights = [numpy_helper.from_array(array, f"c{i}") for i, array in enumerate(constants)]
    node = helper.make_node(kind, ["x", *(w.name for w in weights)], ["y"], **attributes)
    ends = [helper.make_tensor_value_info(name, TensorProto.FLOAT, x.shape) for name in "xy"]
    graph = helper.make_graph([node], kind, ends[:1], ends[1:], weights)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9)
    session, y = one_thread_session(model), random_tensor(*x.shape)
    binding = session.io_binding()
    binding.bind_cpu_input("x", x)
    binding.bind_output("y", "cpu", 0, np.float32, y.shape, y.ctypes.data)
    return Runner(partial(session.run_with_iobinding, binding), lambda: y)


def in_xnnpack(build: Callable[[Model, Tensor], Tensor], x: Array) -> Runner:
    model = Model()
    runtime = LiteRT(model, [build(model, model.input(x))])
    return Runner(runtime.invoke, runtime.output)


def softmax(x: Array) -> Sequence[Runner]:
    return (
        in_quern(quern.softmax, x),
        in_onnx_runtime("Softmax", x),
        in_xnnpack(lambda model, t: model.operator("SOFTMAX", [t], t.shape, beta=1.0), x),
    )


def gelu(x: Array, form: str) -> Sequence[Runner]:
    options: dict[str, Any] = {"approximate": form == "tanh"}
    return (
        in_quern(quern.gelu, x, form),
        in_onnx_runtime("Gelu", x, approximate=form),
        in_xnnpack(lambda model, t: model.operator("GELU", [t], t.shape, **options), x),
    )


def layer_norm(x: Array) -> Sequence[Runner]:
    weight, bias = random_tensor(2, x.shape[1])

    def steps(model: Model, t: Tensor) -> Tensor:
        """XNNPACK has no such operator, so LiteRT's models spell it out."""

        def step(kind: str, *inputs: Tensor) -> Tensor:
            return model.operator(kind, inputs, inputs[0].shape)

        def mean(rows: Tensor) -> Tensor:
            axis = model.constant(np.array([1], np.int32))
            return model.operator("MEAN", [rows, axis], [len(x), 1], keepDims=True)

        centered = step("SUB", t, mean(t))
        epsilon = model.constant(np.array([EPSILON], np.float32))
        gain = step("RSQRT", step("ADD", mean(step("MUL", centered, centered)), epsilon))
        weighted = step("MUL", step("MUL", centered, gain), model.constant(weight))
        return step("ADD", weighted, model.constant(bias))

    return (
        in_quern(quern.layer_norm, x, weight, bias, EPSILON),
        in_onnx_runtime("LayerNormalization", x, weight, bias, epsilon=EPSILON),
        in_xnnpack(steps, x),
    )


# Input and output together take 256 KB at most, but for the last shape of each, which takes 2 MB.
WORK: list[tuple[str, Callable[[Array], Sequence[Runner]], list[tuple[int, int]]]] = [
    ("Softmax", softmax, [(2048, 10), (384, 64), (128, 197), (16, 1500), (1, 32000), (256, 1024)]),
    ("Layer norm", layer_norm, [(512, 48), (64, 384), (32, 1001), (6, 4096), (512, 512)]),
    ("GELU", partial(gelu, form="none"), [(16, 1536), (256, 1024)]),
    ("GELU, tanh form", partial(gelu, form="tanh"), [(16, 1536), (256, 1024)]),
]


def main() -> None:
    for name, prepare, shapes in WORK:
        tiny = prepare(random_tensor(1, 8))
        for rows, count in shapes:
            if not is_chosen(work := f"{name}, {rows}×{count}"):
                continue
            x = random_tensor(rows, count)
            x *= 4
            runners = prepare(x)
            times = np.array(time_in_turns([runner.call for runner in [*runners, *tiny]]))
            ours, *theirs = (times[:3] - times[3:]).tolist()
            for peer, runner, time in zip(
                ("ONNX Runtime", "XNNPACK"), runners[1:], theirs, strict=True
            ):
                require_same(runners[0].output(), runner.output(), 1e-5)
                report(work, peer, ours, time, 1.2)


if __name__ == "__main__":
    main()
