"""Small LiteRT models, built in memory, and the runtimes that tests and benchmarks run them in.

model = Model()
x = model.input(image, Quantization(0.02, -3))
y = model.operator("SOFTMAX", [x], x.shape, Quantization(1 / 256, -128), beta=1.0)
LiteRT(model, [y], "xnnpack").output(), run_tflm(model, y)
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from numpy.typing import ArrayLike, DTypeLike
from tflite_micro.python.tflite_micro import runtime as tflm

from quern.typing import Array

# The schema's table of options for each operator that takes any.
OPTIONS = {
    "ADD": "AddOptions",
    "AVERAGE_POOL_2D": "Pool2DOptions",
    "CONV_2D": "Conv2DOptions",
    "DEPTHWISE_CONV_2D": "DepthwiseConv2DOptions",
    "FULLY_CONNECTED": "FullyConnectedOptions",
    "GELU": "GeluOptions",
    "MAX_POOL_2D": "Pool2DOptions",
    "MEAN": "ReducerOptions",
    "MUL": "MulOptions",
    "SOFTMAX": "SoftmaxOptions",
    "SUB": "SubOptions",
    "TRANSPOSE_CONV": "TransposeConvOptions",
}
# Options that are given by the name of an enum's value.
ENUMS = {"padding": schema.Padding, "fusedActivationFunction": schema.ActivationFunctionType}
KERNELS = {
    "xnnpack": OpResolverType.AUTO,
    "optimised": OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
    "reference": OpResolverType.BUILTIN_REF,
}


class Quantization(NamedTuple):
    scale: float
    zero_point: int


ScaleAndZero = tuple[float, int]


@dataclass(frozen=True)
class Tensor:
    index: int
    shape: tuple[int, ...]
    quantization: Quantization | None


class Model:
    """A graph, in the order of its calls. Each returns the tensor that it adds."""

    def __init__(self) -> None:
        # The values of the inputs, by their tensors' indices.
        self.inputs: dict[int, Array] = {}
        self._tensors: list[Any] = []
        self._buffers = [schema.BufferT()]
        self._kinds: list[str] = []
        self._nodes: list[Any] = []

    def input(self, values: Array, quantization: ScaleAndZero | None = None) -> Tensor:
        tensor = self._activation(values.shape, values.dtype, quantization)
        self.inputs[tensor.index] = values
        return tensor

    def constant(self, values: Array, scale: ArrayLike | None = None, axis: int = 0) -> Tensor:
        """With one scale, or one for each index of `axis`, and no zero point."""
        tensor = self._activation(values.shape, values.dtype, None)
        self._tensors[-1].buffer = len(self._buffers)
        self._buffers.append(schema.BufferT(np.frombuffer(values.tobytes(), np.uint8)))
        if scale is not None:
            scales = np.asarray(scale, np.float32).ravel()
            self._tensors[-1].quantization = schema.QuantizationParametersT(
                scale=scales, zeroPoint=np.zeros(scales.size, np.int64), quantizedDimension=axis
            )
        return tensor

    def operator(
        self,
        kind: str,
        inputs: Sequence[Tensor],
        shape: Sequence[int],
        quantization: ScaleAndZero | None = None,
        **options: Any,
    ) -> Tensor:
        """The kind and options are spelt as in the schema. The output is int8, or else f32."""
        output = self._activation(shape, np.int8 if quantization else np.float32, quantization)
        node = schema.OperatorT(len(self._kinds), [x.index for x in inputs], [output.index])
        if kind in OPTIONS:
            options |= {key: getattr(ENUMS[key], options[key]) for key in ENUMS.keys() & options}
            node.builtinOptionsType = getattr(schema.BuiltinOptions, OPTIONS[kind])
            node.builtinOptions = getattr(schema, f"{OPTIONS[kind]}T")(**options)
        self._kinds.append(kind)
        self._nodes.append(node)
        return output

    def convolution(
        self,
        x: Tensor,
        weight: Array,
        bias: Array,
        weight_scale: ArrayLike | None = None,
        output: ScaleAndZero | None = None,
        *,
        stride: int = 1,
        dilation: int = 1,
        padding: str | int = "same",
        activation: str = "NONE",
    ) -> Tensor:
        """The weight is OIHW. With one input in each of several groups, it is depthwise.

        The padding is "same", "valid", or a width for all four sides.
        """
        if isinstance(padding, int):
            x, padding = self.pad(x, padding) if padding else x, "valid"
        batch, *sides, channels = x.shape
        if padding == "valid":
            sides = [n - (k - 1) * dilation for n, k in zip(sides, weight.shape[2:], strict=True)]
        shape = [batch, *(-(-side // stride) for side in sides), len(weight)]
        options: dict[str, Any] = {
            "padding": padding.upper(),
            "strideH": stride,
            "strideW": stride,
            "dilationHFactor": dilation,
            "dilationWFactor": dilation,
            "fusedActivationFunction": activation,
        }
        if weight.shape[1] == 1 < channels:
            kind, options["depthMultiplier"] = "DEPTHWISE_CONV_2D", len(weight) // channels
            weights = self.constant(weight.transpose(1, 2, 3, 0), weight_scale, axis=3)
        else:
            kind, weights = "CONV_2D", self.constant(weight.transpose(0, 2, 3, 1), weight_scale)
        inputs = [x, weights, self._bias(x, bias, weight_scale)]
        return self.operator(kind, inputs, shape, output, **options)

    def fully_connected(
        self,
        x: Tensor,
        weight: Array,
        bias: Array,
        weight_scale: ArrayLike | None = None,
        output: ScaleAndZero | None = None,
        **options: Any,
    ) -> Tensor:
        """From [rows, inputs]. An f32 input with int8 weights is quantised on the fly."""
        inputs = [x, self.constant(weight, weight_scale), self._bias(x, bias, weight_scale)]
        shape = [x.shape[0], len(weight)]
        return self.operator("FULLY_CONNECTED", inputs, shape, output, **options)

    def pad(self, x: Tensor, width: int) -> Tensor:
        """On all four sides of an NHWC image, with its zero point."""
        widths = np.array([[0, 0], [width, width], [width, width], [0, 0]], np.int32)
        shape = (x.shape + widths.sum(axis=1)).tolist()
        return self.operator("PAD", [x, self.constant(widths)], shape, x.quantization)

    def serialise(self, outputs: Sequence[Tensor]) -> bytes:
        codes = [getattr(schema.BuiltinOperator, kind) for kind in self._kinds]
        results = [tensor.index for tensor in outputs]
        model = schema.ModelT(
            version=3,
            operatorCodes=[
                schema.OperatorCodeT(builtinCode=code, deprecatedBuiltinCode=min(code, 127))
                for code in codes
            ],
            subgraphs=[schema.SubGraphT(self._tensors, list(self.inputs), results, self._nodes)],
            buffers=self._buffers,
        )
        builder = flatbuffers.Builder(sum(len(b.data) for b in self._buffers[1:]) + 4096)
        builder.Finish(model.Pack(builder), b"TFL3")
        return bytes(builder.Output())

    def _activation(
        self, shape: Sequence[int], dtype: DTypeLike, quantization: ScaleAndZero | None
    ) -> Tensor:
        element = getattr(schema.TensorType, np.dtype(dtype).name.upper())
        self._tensors.append(schema.TensorT(shape=list(shape), type=element))
        quantization = Quantization(*quantization) if quantization else None
        if quantization:
            self._tensors[-1].quantization = schema.QuantizationParametersT(
                scale=[quantization.scale], zeroPoint=[quantization.zero_point]
            )
        return Tensor(len(self._tensors) - 1, tuple(shape), quantization)

    def _bias(self, x: Tensor, bias: Array, weight_scale: ArrayLike | None) -> Tensor:
        if x.quantization is None:
            return self.constant(bias)
        return self.constant(bias, x.quantization.scale * np.asarray(weight_scale))


class LiteRT:
    """A model on one thread with its inputs in place, so that `invoke` copies nothing."""

    def __init__(
        self,
        model: Model,
        outputs: Sequence[Tensor],
        kernels: Literal["xnnpack", "optimised", "reference"] = "xnnpack",
    ) -> None:
        self._outputs = outputs
        self._interpreter = Interpreter(
            model_content=model.serialise(outputs),
            num_threads=1,
            experimental_op_resolver_type=KERNELS[kernels],
        )
        self._interpreter.allocate_tensors()
        if kernels == "xnnpack":
            self._require_delegate(model)
        for index, values in model.inputs.items():
            self._interpreter.set_tensor(index, values)
        self.invoke: Callable[[], None] = self._interpreter.invoke
        self.invoke()

    def output(self, number: int = 0) -> Array:
        return np.asarray(self._interpreter.get_tensor(self._outputs[number].index))

    def _require_delegate(self, model: Model) -> None:
        """What XNNPACK declines would run in LiteRT's own kernels, under XNNPACK's name."""
        nodes = self._interpreter._get_ops_details()
        ends = {tensor.index for tensor in self._outputs} | model.inputs.keys()
        parts = [node for node in nodes if node["op_name"] == "DELEGATE"]
        if len(parts) != 1 or ends - {*parts[0]["inputs"], *parts[0]["outputs"]}:
            raise RuntimeError(f"XNNPACK declined some of {[node['op_name'] for node in nodes]}")


def run_tflm(model: Model, output: Tensor) -> Array:
    """The output of TensorFlow Lite for Microcontrollers' reference kernels."""
    interpreter = tflm.Interpreter.from_bytes(model.serialise([output]), arena_size=1 << 24)
    for number, values in enumerate(model.inputs.values()):
        interpreter.set_input(np.ascontiguousarray(values), number)
    interpreter.invoke()
    return np.array(interpreter.get_output(0))
