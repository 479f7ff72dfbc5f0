"""examples/resnet18.py's network beside ONNX Runtime and ncnn, at 224×224 and batch 1."""

import sys
from pathlib import Path

import numpy as np

import onnx_resnet18
from compare import report, time_in_turns
from ncnn_graph import Blob, Graph

EXAMPLES = Path(__file__).parents[2] / "examples"
sys.path.append(str(EXAMPLES))

import classifier  # noqa: E402
import resnet18  # noqa: E402


def add_ncnn_layers(graph: Graph, weights: classifier.Weights) -> Blob:
    """With the batch norms folded and the ReLUs fused, as ncnn's own optimiser leaves them."""

    def conv(x: Blob, name: str, norm: str, stride: int, activation: str | None = None) -> Blob:
        return graph.conv(x, classifier.fold_batch_norm(weights, name, norm), stride, activation)

    x = conv(graph.input, "conv1", "bn1", 2, "relu")
    x = graph.layer("Pooling", [x], "0=0 1=3 2=2 3=1 5=1", (56, 64))
    for index in range(8):
        name = f"layer{index // 2 + 1}.{index % 2}"
        stride = 2 if index in (2, 4, 6) else 1
        x, y = graph.split(x)
        y = conv(y, f"{name}.conv1", f"{name}.bn1", stride, "relu")
        y = conv(y, f"{name}.conv2", f"{name}.bn2", 1)
        if stride == 2:
            x = conv(x, f"{name}.downsample.0", f"{name}.downsample.1", 2)
        x = graph.layer("ReLU", [graph.layer("BinaryOp", [y, x], "0=0")])
    x = graph.layer("Pooling", [x], "0=1 4=1", (1, 512))
    return graph.conv(x, (weights["fc.weight"], weights["fc.bias"]))


def main() -> None:
    weights = classifier.load_weights(resnet18.MODEL)
    x = resnet18.load_photo(EXAMPLES / "data/cat.png")
    network = resnet18.ResNet18(weights)
    onnx_runtime = onnx_resnet18.runner(weights, x)
    graph = Graph(224, 3)
    ncnn, ncnn_logits = graph.runner(x, add_ncnn_layers(graph, weights))
    for logits in onnx_runtime(), ncnn_logits.ravel():
        np.testing.assert_allclose(network(x), logits, atol=1e-3)
    times = time_in_turns([lambda: network(x), onnx_runtime, ncnn], 21)
    report("ResNet-18 at 224×224", "ONNX Runtime", times[0], times[1], 1.8)
    report("ResNet-18 at 224×224", "ncnn", times[0], times[2], 1.5)


if __name__ == "__main__":
    main()
