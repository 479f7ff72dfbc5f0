"""The mobile networks of the example, or parts of them, as LiteRT models for XNNPACK."""

import numpy as np

from classifier import Weights
from litert_model import LiteRT, Model, Tensor
from mobile_architectures import Excitation, Layer, recognise
from mobile_networks import parameters
from quern.typing import Array

FUSED = {"relu": "RELU", "relu6": "RELU6", "hardsigmoid": "RELU6"}


class MobileModel(Model):
    """Each activation is fused if LiteRT can fuse it, and else takes the fewest passes."""

    def __init__(self, weights: Weights) -> None:
        super().__init__()
        self._weights = weights

    def same_shape(self, kind: str, *inputs: Tensor) -> Tensor:
        return self.operator(kind, inputs, inputs[0].shape)

    def mean(self, x: Tensor) -> Tensor:
        axes = self.constant(np.array([1, 2], np.int32))
        return self.operator("MEAN", [x, axes], (1, x.shape[3]))

    def apply(self, x: Tensor, *layers: Layer) -> Tensor:
        for layer in layers:
            x = self._activate(self._multiply(x, layer), layer.activation)
        return x

    def excite(self, x: Tensor, excitation: Excitation) -> Tensor:
        return self.same_shape("MUL", x, self.apply(self.mean(x), *excitation))

    def _multiply(self, x: Tensor, layer: Layer) -> Tensor:
        weight, bias = parameters(self._weights, layer)
        fused = FUSED.get(layer.activation or "", "NONE")
        if weight.ndim == 2:
            bias = bias + 3 if layer.activation == "hardsigmoid" else bias
            return self.fully_connected(x, weight, bias, fusedActivationFunction=fused)
        # With a stride, "same" would pad the end alone. XNNPACK fuses explicit padding.
        stride = layer.stride
        padding: str | int = "same" if stride == 1 else weight.shape[-1] // 2
        return self.convolution(x, weight, bias, stride=stride, padding=padding, activation=fused)

    def _activate(self, x: Tensor, activation: str | None) -> Tensor:
        match activation:
            case "hardsigmoid":
                return self.same_shape("MUL", x, self.constant(np.array([1 / 6], np.float32)))
            case "hardswish":
                return self.same_shape("HARD_SWISH", x)
            case "sigmoid":
                return self.same_shape("LOGISTIC", x)
            case "silu":
                return self.same_shape("MUL", x, self.same_shape("LOGISTIC", x))
        return x


def whole_network(weights: Weights, image: Array) -> LiteRT:
    architecture, model = recognise(weights), MobileModel(weights)
    x = model.input(image[None])
    for block in architecture.blocks:
        y = model.apply(x, *block.layers[:-1])
        if block.excitation:
            y = model.excite(y, block.excitation)
        y = model.apply(y, block.layers[-1])
        x = model.same_shape("ADD", y, x) if block.has_shortcut else y
    return LiteRT(model, [model.apply(model.mean(x), *architecture.head)])
