"""XNNPACK, reached through LiteRT as a model of one f32 operator that is built in memory."""

from collections.abc import Callable
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter

from compare import report, require_same, time_in_turns
from quern.typing import Array

INPUT, WEIGHT, BIAS, OUTPUT = range(4)


class Node:
    """An operator with its input in place, so that `invoke` copies nothing."""

    def __init__(self, kind: str, options: Any, x: Array, weight: Array, bias: Array) -> None:
        model = _serialise(kind, options, x.shape, weight, bias)
        self._interpreter = Interpreter(model_content=model, num_threads=1)
        self._interpreter.allocate_tensors()
        # With no delegate, LiteRT's own kernels would be timed under XNNPACK's name.
        if all(node["op_name"] != "DELEGATE" for node in self._interpreter._get_ops_details()):
            raise RuntimeError(f"XNNPACK declined {kind} of {x.shape} with {weight.shape}")
        self._interpreter.set_tensor(INPUT, x)
        self.invoke: Callable[[], None] = self._interpreter.invoke

    def output(self) -> Array:
        return np.asarray(self._interpreter.get_tensor(OUTPUT))


def _serialise(
    kind: str, options: Any, shape: tuple[int, ...], weight: Array, bias: Array
) -> bytes:
    """LiteRT works out the output's shape."""
    shapes = [shape, weight.shape, bias.shape, (1,) * len(shape)]
    buffers = [schema.BufferT() for _ in shapes]
    buffers[WEIGHT].data = np.frombuffer(weight.tobytes(), np.uint8)
    buffers[BIAS].data = np.frombuffer(bias.tobytes(), np.uint8)
    tensors = [
        schema.TensorT(shape=list(sizes), type=schema.TensorType.FLOAT32, buffer=index)
        for index, sizes in enumerate(shapes)
    ]
    node = schema.OperatorT(
        inputs=[INPUT, WEIGHT, BIAS],
        outputs=[OUTPUT],
        builtinOptionsType=getattr(schema.BuiltinOptions, type(options).__name__.removesuffix("T")),
        builtinOptions=options,
    )
    code = getattr(schema.BuiltinOperator, kind)
    model = schema.ModelT(
        version=3,
        operatorCodes=[schema.OperatorCodeT(builtinCode=code, deprecatedBuiltinCode=code)],
        subgraphs=[schema.SubGraphT(tensors, [INPUT], [OUTPUT], [node])],
        buffers=buffers,
    )
    builder = flatbuffers.Builder(weight.nbytes + bias.nbytes + 4096)
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def fully_connected(x: Array, weight: Array, bias: Array) -> Node:
    return Node("FULLY_CONNECTED", schema.FullyConnectedOptionsT(), x, weight, bias)


def convolution(x: Array, weight: Array, bias: Array, stride: int, depthwise: bool) -> Node:
    """The weight is OIHW. The padding is TensorFlow's "same"."""
    common = {"padding": schema.Padding.SAME, "strideH": stride, "strideW": stride}
    if depthwise:
        options = schema.DepthwiseConv2DOptionsT(depthMultiplier=1, **common)
        return Node("DEPTHWISE_CONV_2D", options, x, weight.transpose(1, 2, 3, 0), bias)
    return Node("CONV_2D", schema.Conv2DOptionsT(**common), x, weight.transpose(0, 2, 3, 1), bias)


# Quern's call, which returns its output, and XNNPACK's node for the same work.
Pair = tuple[Callable[[], Array], Node]


def compare(work: str, pair: Pair, tiny: Pair, tolerance: float, target: float | None) -> None:
    """The two are reached through different Python, so each is timed less its call on `tiny`."""
    calls = [call for ours, node in (pair, tiny) for call in (ours, node.invoke)]
    ours, theirs, our_call, their_call = time_in_turns(calls, 21)
    require_same(pair[0](), pair[1].output(), tolerance)
    report(work, "XNNPACK", ours - our_call, theirs - their_call, target)
