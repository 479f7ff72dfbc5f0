"""Prints the five likeliest labels of a photo, with every layer of MobileNetV2 run in int8.

It needs `pip install pillow safetensors huggingface_hub`.
"""

from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import quern
from classifier import load_weights, print_labels, read_photo
from mobile_architectures import MOBILENET_V2
from mobilenetv2_quantizer import PIXELS, Block, Layer, Model, Quantization, quantize, spanning
from quern.typing import Array

MODEL = MOBILENET_V2.model


def keywords(**tensors: Quantization) -> dict[str, Any]:
    """As Quern's layers take them: input_scale, input_zero_point, and so on."""
    return {
        f"{tensor}_{field}": value
        for tensor, quantization in tensors.items()
        for field, value in quantization._asdict().items()
    }


def load_photo(path: Path) -> Array:
    """The model's int8 input, [224, 224, 3], as timm prepares it for evaluation."""
    photo = np.asarray(read_photo(path))
    scale, zero_point = spanning(*PIXELS)
    return quern.timm_preprocess(
        photo, 224, 0.875, layout="nhwc", dtype="int8", scale=scale, zero_point=zero_point
    )


def convolution(layer: Layer) -> quern.Int8Conv2d:
    outputs, inputs, side, _ = layer.weight.shape
    return quern.Int8Conv2d(
        layer.weight,
        layer.bias,
        weight_scale=layer.weight_scale,
        **keywords(input=layer.input, output=layer.output),
        stride=layer.stride,
        padding=side // 2,
        groups=outputs if inputs == 1 else 1,
    )


def shortcut(block: Block) -> quern.Int8Add | None:
    if block.sum is None:
        return None
    a, b = block.layers[-1].output, block.layers[0].input
    return quern.Int8Add(**keywords(a=a, b=b, output=block.sum))


class MobileNetV2:
    def __init__(self, model: Model) -> None:
        self.blocks = [(list(map(convolution, b.layers)), shortcut(b)) for b in model.blocks]
        head, last = model.blocks[-1].layers[-1], model.classifier
        self.pool = quern.Int8GlobalAveragePool2d(**keywords(input=head.output, output=last.input))
        self.classifier = quern.Int8FullyConnected(
            last.weight,
            last.bias,
            weight_scale=last.weight_scale,
            **keywords(input=last.input, output=last.output),
        )
        self.softmax = quern.Int8Softmax(input_scale=last.output.scale)

    def layer_outputs(self, x: Array, threads: int = 1) -> Iterator[Array]:
        """Each layer's in turn, up to the logits."""
        for convolutions, add in self.blocks:
            start = x
            for conv in convolutions:
                yield (x := conv(x, threads=threads))
            if add:
                yield (x := add(x, start, threads=threads))
        yield (x := self.pool(x, threads=threads))
        yield self.classifier(x, threads=threads)

    def __call__(self, x: Array, threads: int = 1) -> Array:
        """From int8 images [..., H, W, 3] to int8 logits [..., 1000]."""
        return deque(self.layer_outputs(x, threads), maxlen=1).pop()


def classify(photo: Path, model: str, threads: int) -> tuple[Array, Array]:
    x = load_photo(photo)
    network = MobileNetV2(quantize(load_weights(model)))
    logits = network(x, threads)
    return logits, quern.dequantize(network.softmax(logits), 1 / 256, -128)


def main() -> None:
    print_labels(classify, "MobileNetV2", MODEL, __doc__)


if __name__ == "__main__":
    main()
