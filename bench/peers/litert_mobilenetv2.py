"""examples/mobilenetv2.py's int8 network beside LiteRT with XNNPACK, at 224×224 and batch 1."""

import sys
from pathlib import Path

import numpy as np

from compare import report, time_in_turns
from litert_model import LiteRT, Model, Tensor
from quern.typing import Array

EXAMPLES = Path(__file__).parents[2] / "examples"
sys.path.append(str(EXAMPLES))

import classifier  # noqa: E402
import mobilenetv2  # noqa: E402
import mobilenetv2_quantizer  # noqa: E402


def build(network: mobilenetv2_quantizer.Model, images: Array) -> tuple[Model, list[Tensor]]:
    """The same quantised model for LiteRT, and each layer's output."""
    model, outputs = Model(), []
    x = model.input(images, network.blocks[0].layers[0].input)
    for block in network.blocks:
        start = x
        for layer in block.layers:
            constants = layer.weight, layer.bias, layer.weight_scale, layer.output
            # With a stride, "same" would pad the end alone. XNNPACK fuses the explicit padding.
            padding = "same" if layer.stride == 1 else 1
            x = model.convolution(x, *constants, stride=layer.stride, padding=padding)
            outputs.append(x)
        if block.sum:
            outputs.append(x := model.operator("ADD", [x, start], x.shape, block.sum))
    last, axes = network.classifier, model.constant(np.array([1, 2], np.int32))
    x = model.operator("MEAN", [x, axes], (x.shape[0], x.shape[3]), last.input)
    logits = model.fully_connected(x, last.weight, last.bias, last.weight_scale, last.output)
    return model, [*outputs, x, logits]


def main() -> None:
    quantized = mobilenetv2_quantizer.quantize(classifier.load_weights(mobilenetv2.MODEL))
    x = mobilenetv2.load_photo(EXAMPLES / "data/cat.png")[None]
    network = mobilenetv2.MobileNetV2(quantized)
    model, outputs = build(quantized, x)
    litert = LiteRT(model, outputs[-1:])
    np.testing.assert_array_equal(network(x), litert.output(), strict=True)
    ours, theirs = time_in_turns([lambda: network(x), litert.invoke])
    report("MobileNetV2 in int8 at 224×224", "LiteRT", ours, theirs, 1.2)


if __name__ == "__main__":
    main()
