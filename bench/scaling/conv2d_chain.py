"""MobileNetV2's first inverted residuals as chains, beside their layers called one by one."""

from functools import partial

import numpy as np

import quern
from compare import is_chosen, report, time_in_turns
from quern.typing import Array
from samples import random_tensor

# The inputs, the outputs, the stride and the image's side.
BLOCKS = [(16, 24, 2, 112), (24, 24, 1, 56), (32, 32, 1, 28)]


def inverted_residual(inputs: int, outputs: int, stride: int) -> list[quern.Conv2d]:
    wide = 6 * inputs
    return [
        quern.Conv2d(random_tensor(wide, inputs, 1, 1), activation="relu6"),
        quern.Conv2d(
            random_tensor(wide, 1, 3, 3), None, stride, 1, groups=wide, activation="relu6"
        ),
        quern.Conv2d(random_tensor(outputs, wide, 1, 1)),
    ]


def one_by_one(layers: list[quern.Conv2d], tensors: list[Array]) -> None:
    for layer, x, y in zip(layers, tensors, tensors[1:], strict=False):
        layer(x, out=y)


def main() -> None:
    for inputs, outputs, stride, side in BLOCKS:
        if is_chosen(work := f"Inverted residual, {inputs}→{outputs} at {side}×{side}"):
            layers = inverted_residual(inputs, outputs, stride)
            tensors = [random_tensor(1, side, side, inputs)]
            for layer in layers:
                tensors.append(layer(tensors[-1]))
            y = quern.conv2d_chain(layers, tensors[0])
            np.testing.assert_array_equal(y, tensors[-1])
            chain = partial(quern.conv2d_chain, layers, tensors[0], out=y)
            ours, theirs = time_in_turns([chain, partial(one_by_one, layers, tensors)])
            report(work, "A layer at a time", ours, theirs)


if __name__ == "__main__":
    main()
