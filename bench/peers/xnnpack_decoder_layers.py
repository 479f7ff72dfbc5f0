"""Transposed convolutions of U-Nets and generators, and windowed average pooling."""

import numpy as np

import quern
from compare import is_chosen
from litert_model import LiteRT, Model
from samples import random_tensor
from xnnpack_timing import Pair, compare

# The kernel's side, the inputs, the outputs and the image's side. The stride is 2.
TRANSPOSED = [(2, 128, 64, 28), (2, 32, 16, 112), (3, 64, 64, 28), (4, 256, 128, 8), (4, 64, 3, 56)]
# The kernel's side, the stride, the channels and the image's side.
POOLED = [(2, 2, 128, 56), (3, 1, 192, 35), (3, 2, 24, 112)]


def transposed(kernel: int, inputs: int, outputs: int, side: int) -> Pair:
    x, bias = random_tensor(1, side, side, inputs), random_tensor(outputs)
    weight = random_tensor(inputs, outputs, kernel, kernel)
    layer = quern.ConvTranspose2d(weight, bias, 2, "same")
    y, model = layer(x), Model()
    constants = map(model.constant, (np.array(y.shape, np.int32), weight.transpose(1, 2, 3, 0)))
    operands = [*constants, model.input(x), model.constant(bias)]
    output = model.operator(
        "TRANSPOSE_CONV", operands, y.shape, padding="SAME", strideH=2, strideW=2
    )
    return lambda: layer(x, out=y), LiteRT(model, [output])


def pooled(kernel: int, stride: int, channels: int, side: int) -> Pair:
    x, model = random_tensor(1, side, side, channels), Model()
    y = quern.average_pool2d(x, kernel, stride, "same")
    window = {"filterHeight": kernel, "filterWidth": kernel, "strideH": stride, "strideW": stride}
    output = model.operator(
        "AVERAGE_POOL_2D", [model.input(x)], y.shape, None, padding="SAME", **window
    )
    return (
        lambda: quern.average_pool2d(x, kernel, stride, "same", count_padding=False, out=y),
        LiteRT(model, [output]),
    )


def main() -> None:
    for kernel, inputs, outputs, side in TRANSPOSED:
        work = f"Transposed {kernel}×{kernel} stride 2, {inputs}→{outputs} at {side}×{side}"
        if is_chosen(work):
            pair = transposed(kernel, inputs, outputs, side)
            compare(work, pair, transposed(2, 2, 2, 1), 1e-5, None, turns=11)
    for kernel, stride, channels, side in POOLED:
        work = f"Average pooling {kernel}×{kernel} stride {stride}, {channels} at {side}×{side}"
        if is_chosen(work):
            pair = pooled(kernel, stride, channels, side)
            compare(work, pair, pooled(2, 2, 2, 2), 1e-6, None, turns=11)


if __name__ == "__main__":
    main()
