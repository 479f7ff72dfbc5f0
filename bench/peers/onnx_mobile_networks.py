"""The mobile networks of the example in ONNX Runtime, with the nodes that PyTorch exports."""

from collections.abc import Callable

import numpy as np

from mobile_architectures import Layer, recognise
from onnx_graph import OnnxGraph
from quern.typing import Array


def runner(weights: dict[str, Array], image: Array) -> Callable[[], Array]:
    """A call that gives the logits of one HWC image."""
    architecture, graph = recognise(weights), OnnxGraph(weights)
    node = graph.node
    activations: dict[str | None, Callable[[str], str]] = {
        None: lambda x: x,
        "relu": lambda x: node("Relu", x),
        "relu6": lambda x: node("Clip", x, *(graph.constant(np.array(v, "f")) for v in (0, 6))),
        "sigmoid": lambda x: node("Sigmoid", x),
        "silu": lambda x: node("Mul", x, node("Sigmoid", x)),
        "hardsigmoid": lambda x: node("HardSigmoid", x, alpha=1 / 6),
        "hardswish": lambda x: node("HardSwish", x),
    }

    def apply(x: str, *layers: Layer) -> str:
        for layer in layers:
            x = activations[layer.activation](graph.conv(x, layer.name, layer.norm, layer.stride))
        return x

    x = "x"
    for block in architecture.blocks:
        y = apply(x, *block.layers[:-1])
        if block.excitation:
            y = node("Mul", y, apply(node("GlobalAveragePool", y), *block.excitation))
        y = apply(y, block.layers[-1])
        x = node("Add", y, x) if block.has_shortcut else y
    *hidden, classifier = architecture.head
    return graph.runner(image, apply(node("GlobalAveragePool", x), *hidden), classifier.name)
