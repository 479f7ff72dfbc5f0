"""Fully connected layers over GGUF's formats, beside the faster of ggml's plain and repacked."""

import numpy as np
from gguf import GGML_QUANT_SIZES, GGMLQuantizationType

import quern
from compare import is_chosen, report, require_same, time_in_turns
from ggml_library import Product
from quern.typing import Array
from samples import random_tensor

# Where each format's f16 scales are in a block.
SCALES = {"q8_0": slice(0, 2), "q4_0": slice(0, 2), "q4_k": slice(0, 4), "q6_k": slice(208, 210)}
# Rows, inputs, outputs, where the weights are, and the target.
LAYERS = [
    (256, 1024, 1024, "", 1.5),
    (256, 4096, 1024, "", 1.5),
    (8, 2048, 2048, "", None),
    (1, 1024, 1024, ", in cache", 1.1),
    (1, 4096, 65536, ", from memory", 1.0),
]


def random_blocks(name: str, inputs: int, outputs: int) -> Array:
    depth, size = GGML_QUANT_SIZES[GGMLQuantizationType[name.upper()]]
    blocks = np.random.default_rng(0).integers(0, 256, (outputs * inputs // depth, size), np.uint8)
    blocks[:, SCALES[name]].view(np.float16)[...] = 1e-3
    return blocks.reshape(outputs, -1)


class Layers:
    """Quern's call first, and then each of ggml's."""

    def __init__(self, name: str, rows: int, inputs: int, outputs: int) -> None:
        x, blocks = random_tensor(rows, inputs), random_blocks(name, inputs, outputs)
        layer = quern.QuantizedFullyConnected.from_blocks(blocks, name)
        self.y = y = layer(x)
        kind = GGMLQuantizationType[name.upper()]
        self.all = [Product(x, blocks, kind, repack) for repack in (False, True)]
        self.peers = [product for product in self.all if product.is_supported]
        self.calls = [lambda: layer(x, out=y), *(product.invoke for product in self.peers)]


def compare(work: str, layers: Layers, tiny: Layers, target: float | None) -> None:
    """Their Python differs, so each is timed less its call on `tiny`."""
    ours, *theirs, our_call, their_call = time_in_turns(layers.calls + tiny.calls[:2], 15)
    for product in layers.peers:
        require_same(layers.y, product.output(), 5e-3)
    for product in layers.all:
        product.close()
    report(work, "ggml", ours - our_call, min(theirs) - their_call, target)


def main() -> None:
    tiny = Layers("q8_0", 1, 32, 1)
    for name in SCALES:
        for rows, inputs, outputs, place, target in LAYERS:
            work = f"Fully connected, {name.upper()}, {inputs}→{outputs}, batch {rows}{place}"
            if is_chosen(work):
                compare(work, Layers(name, rows, inputs, outputs), tiny, target)


if __name__ == "__main__":
    main()
