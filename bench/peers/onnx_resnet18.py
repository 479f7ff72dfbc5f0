"""ResNet-18 in ONNX Runtime."""

from collections.abc import Callable

from onnx_graph import OnnxGraph
from quern.typing import Array


def runner(weights: dict[str, Array], image: Array) -> Callable[[], Array]:
    """A call that gives the logits of one HWC image."""
    graph = OnnxGraph(weights)
    node, conv = graph.node, graph.conv
    x = node("Relu", conv("x", "conv1", "bn1", 2))
    x = node("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for index in range(8):
        name = f"layer{index // 2 + 1}.{index % 2}"
        stride = 2 if index in (2, 4, 6) else 1
        y = node("Relu", conv(x, f"{name}.conv1", f"{name}.bn1", stride))
        y = conv(y, f"{name}.conv2", f"{name}.bn2", 1)
        if stride == 2:
            x = conv(x, f"{name}.downsample.0", f"{name}.downsample.1", 2)
        x = node("Relu", node("Add", y, x))
    return graph.runner(image, node("GlobalAveragePool", x), "fc")
