"""examples/mobile_networks.py beside XNNPACK, ONNX Runtime and ncnn, at 224×224 and batch 1."""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np

from compare import is_chosen, report, time_in_turns
from ncnn_graph import Blob, Graph
from quern.typing import Array

EXAMPLES = Path(__file__).parents[2] / "examples"
sys.path.append(str(EXAMPLES))

import onnx_mobile_networks  # noqa: E402
from classifier import Weights, load_weights  # noqa: E402
from litert_mobile_networks import whole_network  # noqa: E402
from mobile_architectures import ARCHITECTURES, Architecture, Layer, recognise  # noqa: E402
from mobile_networks import MobileNetwork, load_photo, parameters  # noqa: E402

# A call, and the logits that it gives.
Runner = tuple[Callable[[], object], Array]


def in_xnnpack(weights: Weights, image: Array) -> Runner:
    litert = whole_network(weights, image)
    return litert.invoke, litert.output()


def in_ncnn(weights: Weights, image: Array) -> Runner:
    """With the activations fused as ncnn's own optimiser leaves them."""
    architecture, graph = recognise(weights), Graph(224, 3)

    def mean(x: Blob) -> Blob:
        return graph.layer("Pooling", [x], "0=1 4=1", (1, x.channels))

    def apply(x: Blob, *layers: Layer) -> Blob:
        for layer in layers:
            x = graph.conv(x, parameters(weights, layer), layer.stride, layer.activation)
        return x

    x = graph.input
    for block in architecture.blocks:
        x, y = graph.split(x) if block.has_shortcut else (x, x)
        y = apply(y, *block.layers[:-1])
        if block.excitation:
            y, squeezed = graph.split(y)
            y = graph.layer("BinaryOp", [y, apply(mean(squeezed), *block.excitation)], "0=2")
        y = apply(y, block.layers[-1])
        x = graph.layer("BinaryOp", [y, x], "0=0") if block.has_shortcut else y
    return graph.runner(image, apply(mean(x), *architecture.head))


def in_onnx_runtime(weights: Weights, image: Array) -> Runner:
    run = onnx_mobile_networks.runner(weights, image)
    return run, run()


PEERS = {"XNNPACK": in_xnnpack, "ONNX Runtime": in_onnx_runtime, "ncnn": in_ncnn}


def compare(architecture: Architecture, work: str) -> None:
    weights, x = load_weights(architecture.model), load_photo(EXAMPLES / "data/cat.png")
    network = MobileNetwork(weights)
    calls, results = zip(*(build(weights, x) for build in PEERS.values()), strict=True)
    for logits in results:
        np.testing.assert_allclose(network(x), logits.ravel(), rtol=0, atol=1e-3)
    ours, *theirs = time_in_turns([lambda: network(x), *calls], 21)
    for peer, time in zip(PEERS, theirs, strict=True):
        report(work, peer, ours, time, 1.15)


def main() -> None:
    for architecture in ARCHITECTURES:
        if is_chosen(work := f"{architecture.title} in f32 at 224×224"):
            compare(architecture, work)


if __name__ == "__main__":
    main()
