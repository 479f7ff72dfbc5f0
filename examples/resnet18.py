"""Prints the five likeliest labels of a photo, with every layer of ResNet-18 run by Quern.

It needs `pip install pillow safetensors huggingface_hub`.
"""

import math
from pathlib import Path

import numpy as np

import quern
from classifier import Weights, fold_batch_norm, load_weights, print_labels, read_photo
from quern.typing import Array

MODEL = "timm/resnet18.a1_in1k"
RELU = (0, math.inf)


def load_photo(path: Path) -> Array:
    """The model's input, [224, 224, 3], as timm prepares it for evaluation."""
    return quern.timm_preprocess(np.asarray(read_photo(path)), 224, 0.95, layout="nhwc")


class Block:
    """Two 3×3 convolutions and a shortcut, which the second adds as it stores its result."""

    def __init__(self, weights: Weights, name: str) -> None:
        def folded(conv: str, norm: str) -> tuple[Array, Array]:
            return fold_batch_norm(weights, f"{name}.{conv}", f"{name}.{norm}")

        self.downsample = None
        if f"{name}.downsample.0.weight" in weights:
            self.downsample = quern.Conv2d(*folded("downsample.0", "downsample.1"), stride=2)
        stride = 2 if self.downsample else 1
        self.first = quern.Conv2d(*folded("conv1", "bn1"), stride=stride, padding=1, clamp=RELU)
        self.second = quern.Conv2d(*folded("conv2", "bn2"), padding=1, clamp=RELU)

    def __call__(self, x: Array, threads: int) -> Array:
        """Overwrites x, unless the block downsamples."""
        shortcut = self.downsample(x, threads=threads) if self.downsample else x
        return self.second(self.first(x, threads=threads), shortcut, out=shortcut, threads=threads)


class ResNet18:
    def __init__(self, weights: Weights) -> None:
        stem = fold_batch_norm(weights, "conv1", "bn1")
        self.stem = quern.Conv2d(*stem, stride=2, padding=3, clamp=RELU)
        self.blocks = [Block(weights, f"layer{i}.{j}") for i in range(1, 5) for j in range(2)]
        self.classifier = quern.FullyConnected(weights["fc.weight"], weights["fc.bias"])

    def __call__(self, x: Array, threads: int = 1) -> Array:
        """From images [..., H, W, 3] to logits [..., 1000]."""
        x = quern.max_pool2d(self.stem(x, threads=threads), 3, 2, 1, threads=threads)
        for block in self.blocks:
            x = block(x, threads)
        return self.classifier(quern.global_average_pool2d(x), threads=threads)


def classify(photo: Path, model: str, threads: int) -> tuple[Array, Array]:
    x = load_photo(photo)
    logits = ResNet18(load_weights(model))(x, threads)
    return logits, quern.softmax(logits)


def main() -> None:
    print_labels(classify, "ResNet-18", MODEL, __doc__)


if __name__ == "__main__":
    main()
