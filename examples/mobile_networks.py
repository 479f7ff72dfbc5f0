"""Prints the five likeliest labels of a photo, with every layer of a mobile network run in f32.

The model is timm/mobilenetv2_100.ra_in1k, timm/mobilenetv3_small_100.lamb_in1k or
timm/efficientnet_b0.ra_in1k. It needs `pip install pillow safetensors huggingface_hub`.
"""

from pathlib import Path

import numpy as np

import quern
from classifier import Weights, fold_batch_norm, load_weights, print_labels, read_photo
from mobile_architectures import MOBILENET_V2, Block, Excitation, Layer, recognise
from quern.typing import Array


def load_photo(path: Path) -> Array:
    """The model's input, [224, 224, 3], as timm prepares it for evaluation."""
    return quern.timm_preprocess(np.asarray(read_photo(path)), 224, 0.875, layout="nhwc")


def parameters(weights: Weights, layer: Layer) -> tuple[Array, Array]:
    """The weight and the bias. A fully connected layer's weight is a matrix."""
    if layer.norm:
        return fold_batch_norm(weights, layer.name, layer.norm)
    weight = weights[f"{layer.name}.weight"]
    return weight.reshape(len(weight), -1), weights[f"{layer.name}.bias"]


def convolution(weights: Weights, layer: Layer) -> quern.Conv2d:
    weight, bias = parameters(weights, layer)
    outputs, inputs, side, _ = weight.shape
    groups = outputs if inputs == 1 else 1
    return quern.Conv2d(
        weight, bias, layer.stride, side // 2, groups=groups, activation=layer.activation
    )


def fully_connected(weights: Weights, layer: Layer) -> quern.FullyConnected:
    return quern.FullyConnected(*parameters(weights, layer), activation=layer.activation)


class SqueezeAndExcite:
    def __init__(self, weights: Weights, excitation: Excitation) -> None:
        self.reduce, self.expand = (fully_connected(weights, layer) for layer in excitation)

    def __call__(self, x: Array, out: Array, threads: int) -> Array:
        means = quern.global_average_pool2d(x, threads=threads)
        factors = self.expand(self.reduce(means, threads=threads), threads=threads)
        return quern.multiply(x, factors[..., None, None, :], out=out, threads=threads)


class InvertedResidual:
    def __init__(self, weights: Weights, block: Block) -> None:
        self.layers = [convolution(weights, layer) for layer in block.layers]
        self.excite = SqueezeAndExcite(weights, block.excitation) if block.excitation else None
        self.has_shortcut = block.has_shortcut

    def __call__(self, x: Array, threads: int) -> Array:
        """The last layer adds the shortcut as it stores its result."""
        shortcut = x if self.has_shortcut else None
        if not self.excite:
            return quern.conv2d_chain(self.layers, x, shortcut, threads=threads)
        # The means need the whole image, so the chain ends before them.
        x = quern.conv2d_chain(self.layers[:-1], x, threads=threads)
        self.excite(x, x, threads)
        return self.layers[-1](x, shortcut, out=shortcut, threads=threads)


class MobileNetwork:
    def __init__(self, weights: Weights) -> None:
        architecture = recognise(weights)
        # The stem joins the first block's chain.
        stem, first, *rest = architecture.blocks
        blocks = [first._replace(layers=stem.layers + first.layers), *rest]
        self.blocks = [InvertedResidual(weights, block) for block in blocks]
        self.head = [fully_connected(weights, layer) for layer in architecture.head]

    def __call__(self, x: Array, threads: int = 1) -> Array:
        """From images [..., H, W, 3] to logits [..., 1000]."""
        for block in self.blocks:
            x = block(x, threads)
        x = quern.global_average_pool2d(x, threads=threads)
        for layer in self.head:
            x = layer(x, threads=threads)
        return x


def classify(photo: Path, model: str, threads: int) -> tuple[Array, Array]:
    x = load_photo(photo)
    logits = MobileNetwork(load_weights(model))(x, threads)
    return logits, quern.softmax(logits)


def main() -> None:
    networks = "MobileNetV2, MobileNetV3-small or EfficientNet-B0"
    print_labels(classify, networks, MOBILENET_V2.model, __doc__)


if __name__ == "__main__":
    main()
