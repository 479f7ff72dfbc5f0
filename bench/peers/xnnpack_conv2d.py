"""3×3, 1×1 and depthwise convolutions of ResNets and MobileNets."""

import quern
from compare import is_chosen
from litert_model import LiteRT, Model
from samples import random_tensor
from xnnpack_timing import Pair, compare

# The kernel's side, the stride, the inputs, the outputs and the image's side.
DENSE = [
    (3, 1, 64, 64, 56),
    (3, 1, 128, 128, 28),
    (3, 1, 512, 512, 7),
    (3, 2, 64, 128, 56),
    (3, 2, 3, 32, 224),
    (1, 1, 16, 96, 112),
    (1, 1, 144, 24, 56),
    (1, 1, 64, 384, 14),
    (1, 1, 960, 160, 7),
]
DEPTHWISE = [
    (3, 1, 32, 32, 112),
    (3, 2, 96, 96, 112),
    (3, 1, 192, 192, 28),
    (3, 1, 960, 960, 7),
    (5, 1, 120, 120, 28),
]


def prepare(
    kernel: int, stride: int, inputs: int, outputs: int, side: int, depthwise: bool
) -> Pair:
    groups = inputs if depthwise else 1
    x, bias = random_tensor(1, side, side, inputs), random_tensor(outputs)
    weight = random_tensor(outputs, inputs // groups, kernel, kernel)
    total = (side - 1) // stride * stride + kernel - side
    before, after = total // 2, total - total // 2
    conv = quern.Conv2d(weight, bias, stride, (before, before, after, after), groups=groups)
    y = conv(x)
    model = Model()
    output = model.convolution(model.input(x), weight, bias, stride=stride)
    return lambda: conv(x, out=y), LiteRT(model, [output])


def main() -> None:
    for kind, shapes in (("Conv", DENSE), ("Depthwise", DEPTHWISE)):
        tiny = prepare(1, 1, 2, 2, 1, shapes is DEPTHWISE)
        for kernel, stride, inputs, outputs, side in shapes:
            window = f"{kernel}×{kernel}" + (f" stride {stride}" if stride > 1 else "")
            work = f"{kind} {window}, {inputs}→{outputs} at {side}×{side}"
            if is_chosen(work):
                pair = prepare(kernel, stride, inputs, outputs, side, shapes is DEPTHWISE)
                compare(work, pair, tiny, 6e-5, None)


if __name__ == "__main__":
    main()
