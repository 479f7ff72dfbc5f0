"""One int8 convolution or fully connected layer, as Quern and each of its peers takes it."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

import quern
from litert_model import Model, Quantization, Tensor
from onnx_session import one_thread_session
from quern.typing import Array


@dataclass
class Layer:
    """With a weight of [outputs, inputs] it is fully connected, and with OIHW a convolution."""

    x: Array
    weight: Array
    bias: Array
    weight_scale: Array
    input: Quantization
    output: Quantization
    stride: int = 1
    dilation: int = 1
    padding: str | int = "same"

    @property
    def groups(self) -> int:
        return int(self.x.shape[-1] // self.weight.shape[1])

    def for_quern(self, **options: Any) -> "quern.Int8Conv2d | quern.Int8FullyConnected":
        options |= {
            "input_scale": self.input.scale,
            "input_zero_point": self.input.zero_point,
            "weight_scale": self.weight_scale,
            "output_scale": self.output.scale,
            "output_zero_point": self.output.zero_point,
        }
        if self.weight.ndim == 2:
            return quern.Int8FullyConnected(self.weight, self.bias, **options)
        return quern.Int8Conv2d(
            self.weight, self.bias, groups=self.groups, **self._window(), **options
        )

    def for_litert(self, activation: str = "NONE") -> tuple[Model, Tensor]:
        model = Model()
        x = model.input(self.x, self.input)
        arguments = x, self.weight, self.bias, self.weight_scale, self.output
        if self.weight.ndim == 2:
            return model, model.fully_connected(*arguments, fusedActivationFunction=activation)
        return model, model.convolution(*arguments, **self._window(), activation=activation)

    def _window(self) -> dict[str, Any]:
        return {"stride": self.stride, "dilation": self.dilation, "padding": self.padding}


def random_layer(
    random: np.random.Generator, shape: tuple[int, ...], weights: tuple[int, ...], **window: Any
) -> Layer:
    """Inputs and weights take every int8 value. The outputs spread over their range."""
    x, weight = (random.integers(-128, 128, sizes, np.int8) for sizes in (shape, weights))
    typical_sum = int(6000 * math.sqrt(weight[0].size))
    bias = random.integers(-typical_sum, typical_sum, len(weight), np.int32)
    weight_scale = random.uniform(0.005, 0.015, len(weight)).astype(np.float32)
    scale = random.uniform(0.01, 0.1)
    input = Quantization(scale, int(random.integers(-128, 128)))
    output = Quantization(scale * 0.01 * typical_sum / 30, int(random.integers(-40, 40)))
    return Layer(x, weight, bias, weight_scale, input, output, **window)


def _stored_as(kind: str, values: Any) -> Array:
    """int8 values or zero points. Unsigned ones are 128 higher, and so mean the same."""
    wide = np.asarray(values, np.int16)
    return (wide + 128).astype(np.uint8) if kind == "u8" else wide.astype(np.int8)


def _onnx_node(layer: Layer) -> onnx.NodeProto:
    """The runtime's own operators take NHWC and a bias, so that nothing else is timed."""
    operands = ["x", "x_scale", "x_zero", "w", "w_scale", "w_zero"]
    attributes: dict[str, Any] = {"domain": "com.microsoft"}
    if layer.weight.ndim == 2:
        operands += ["bias", "y_scale", "y_zero"]
        return helper.make_node("QGemm", operands, ["y"], transB=1, **attributes)
    attributes |= {"strides": [layer.stride] * 2, "dilations": [layer.dilation] * 2}
    if layer.padding == "same":
        attributes["auto_pad"] = "SAME_UPPER"
    elif layer.padding != "valid":
        attributes["pads"] = [layer.padding] * 4
    operands += ["y_scale", "y_zero", "bias"]
    return helper.make_node(
        "QLinearConv", operands, ["y"], group=layer.groups, channels_last=1, **attributes
    )


class OnnxRuntime:
    """The layer on one thread, with its buffers bound.

    A form is the type of the activations and of the weights. "u8u8" is exact on every CPU. "u8s8"
    is faster, but on x86 without VNNI its products saturate.
    """

    FORMS = ("u8u8", "u8s8", "s8s8")

    def __init__(self, layer: Layer, form: str = "u8u8") -> None:
        self._kind, weight_kind = form[:2], form[2:]
        constants = {
            "x_scale": np.asarray(layer.input.scale, np.float32),
            "x_zero": _stored_as(self._kind, layer.input.zero_point),
            "w": _stored_as(weight_kind, layer.weight),
            "w_scale": layer.weight_scale,
            "w_zero": _stored_as(weight_kind, np.zeros(layer.weight_scale.shape)),
            "y_scale": np.asarray(layer.output.scale, np.float32),
            "y_zero": _stored_as(self._kind, layer.output.zero_point),
            "bias": layer.bias,
        }
        self._x = _stored_as(self._kind, layer.x)
        element = helper.np_dtype_to_tensor_dtype(self._x.dtype)
        graph = helper.make_graph(
            [_onnx_node(layer)],
            "layer",
            [helper.make_tensor_value_info("x", element, self._x.shape)],
            [helper.make_tensor_value_info("y", element, None)],
            [numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items()],
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        self._session = one_thread_session(
            helper.make_model(graph, opset_imports=opsets, ir_version=8)
        )
        self._y: Array = self._session.run(None, {"x": self._x})[0]
        self._binding = self._session.io_binding()
        self._binding.bind_cpu_input("x", self._x)
        self._binding.bind_output("y", "cpu", 0, self._y.dtype, self._y.shape, self._y.ctypes.data)

    def invoke(self) -> None:
        self._session.run_with_iobinding(self._binding)

    def output(self) -> Array:
        return (self._y.astype(np.int16) - 128 * (self._kind == "u8")).astype(np.int8)
