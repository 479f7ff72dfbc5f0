"""Every 1×1 layer and stem of MobileNetV2, MobileNetV3-small and EfficientNet-B0, and stride 2."""

from statistics import geometric_mean

import numpy as np

import quern
from compare import is_chosen, report, require_same, time_in_turns
from litert_model import LiteRT, Model
from samples import random_tensor
from xnnpack_timing import Pair, compare

# The inputs and outputs of the layers at each side of the image.
EXPANSIONS = {
    112: [(16, 96)],
    56: [(16, 72), (24, 144)],
    28: [(24, 88), (24, 96), (32, 192), (40, 240)],
    14: [(40, 120), (40, 240), (48, 144), (48, 288), (64, 384), (80, 480), (96, 576), (112, 672)],
    7: [(96, 576), (160, 960), (192, 1152), (320, 1280)],
    1: [(576, 1024)],
}
PROJECTIONS = {
    112: [(32, 16)],
    56: [(16, 16), (96, 24), (144, 24)],
    28: [(72, 24), (88, 24), (144, 32), (192, 32), (144, 40), (240, 40)],
    14: [(96, 40), (240, 40), (120, 48), (144, 48), (192, 64), (384, 64), (240, 80), (480, 80)]
    + [(384, 96), (576, 96), (480, 112), (672, 112)],
    7: [(288, 96), (576, 96), (576, 160), (960, 160), (672, 192), (1152, 192), (960, 320)]
    + [(1152, 320)],
    1: [(1024, 1000), (1280, 1000)],
}
# Squeeze-and-excite's channels, and what it squeezes them to.
SQUEEZES = [(16, 8), (96, 24), (240, 64), (120, 32), (144, 40), (288, 72), (576, 144)]
SQUEEZES += [(32, 8), (96, 4), (144, 6), (240, 10), (480, 20), (672, 28), (1152, 48)]
# 3×3 at stride 2: the inputs, the outputs and the image's side.
STRIDED = [(3, 32, 224), (3, 16, 224), (3, 24, 224), (32, 64, 112), (64, 128, 56), (256, 512, 14)]
# The quickest layer of either side.
TINY = (1, 1, 16, 1, False)
EACH, MEAN, TURNS = 0.95, 1.05, 11


def prepare(kernel: int, inputs: int, outputs: int, side: int, clamps: bool) -> Pair:
    """ReLU6 stands for any activation: XNNPACK fuses no other."""
    x, bias = random_tensor(1, side, side, inputs), random_tensor(outputs)
    weight, stride = random_tensor(outputs, inputs, kernel, kernel), 1 if kernel == 1 else 2
    conv = quern.Conv2d(weight, bias, stride, "same", activation="relu6" if clamps else None)
    y = conv(x)
    model = Model()
    activation = "RELU6" if clamps else "NONE"
    output = model.convolution(model.input(x), weight, bias, stride=stride, activation=activation)
    return lambda: conv(x, out=y), LiteRT(model, [output])


def compare_all(name: str, layers: dict[str, tuple[int, int, int, int, bool]]) -> None:
    tiny = prepare(*TINY)
    times = [
        compare(work, prepare(*layer), tiny, 1e-4, EACH, TURNS)
        for work, layer in layers.items()
        if is_chosen(work)
    ]
    if len(times) == len(layers):
        ours, theirs = (geometric_mean(column) for column in zip(*times, strict=True))
        report(f"{name}, geometric mean of {len(times)}", "XNNPACK", ours, theirs, MEAN)


def compare_squeezes() -> None:
    """The smallest take less than the noise in a call's own time, so they are timed together."""
    tiny = prepare(*TINY)
    smallest = []
    for channels, squeezed in SQUEEZES:
        for inputs, outputs in ((channels, squeezed), (squeezed, channels)):
            work = f"Squeeze-and-excite, {inputs}→{outputs}"
            pair = prepare(1, inputs, outputs, 1, outputs < inputs)
            if inputs * outputs < 4096:
                smallest.append(pair)
            elif is_chosen(work):
                compare(work, pair, tiny, 1e-4, EACH, TURNS)
    work = f"Squeeze-and-excite, the {len(smallest)} layers under 4,096 weights together"
    if is_chosen(work):
        calls = [call for ours, model in (tiny, *smallest) for call in (ours, model.invoke)]
        times = np.reshape(time_in_turns(calls, TURNS), (-1, 2))
        for ours, model in smallest:
            require_same(ours(), model.output(), 1e-4, peak=1)
        our_time, their_time = (times[1:] - times[0]).sum(axis=0)
        report(work, "XNNPACK", our_time, their_time, EACH)


def main() -> None:
    pointwise = {
        f"Conv 1×1, {inputs}→{outputs} at {side}×{side}": (1, inputs, outputs, side, clamps)
        for table, clamps in ((EXPANSIONS, True), (PROJECTIONS, False))
        for side, shapes in table.items()
        for inputs, outputs in shapes
    }
    compare_all("Conv 1×1", pointwise)
    strided = {
        f"Conv 3×3 stride 2, {inputs}→{outputs} at {side}×{side}": (3, inputs, outputs, side, True)
        for inputs, outputs, side in STRIDED
    }
    compare_all("Stems and stride 2", strided)
    compare_squeezes()


if __name__ == "__main__":
    main()
