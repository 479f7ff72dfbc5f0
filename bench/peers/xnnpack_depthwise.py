"""Every depthwise layer of MobileNetV2, MobileNetV3-small and EfficientNet-B0."""

from statistics import geometric_mean

from compare import is_chosen, report
from xnnpack_convolution import Convolution
from xnnpack_timing import compare

# By activation: the kernel's side, the stride, the channels and the image's side.
LAYERS = {
    "relu6": [
        (3, 1, 32, 112),
        (3, 2, 96, 112),
        (3, 1, 144, 56),
        (3, 2, 144, 56),
        (3, 1, 192, 28),
        (3, 2, 192, 28),
        (3, 1, 384, 14),
        (3, 1, 576, 14),
        (3, 2, 576, 14),
        (3, 1, 960, 7),
    ],
    "relu": [(3, 2, 16, 112), (3, 2, 72, 56), (3, 1, 88, 28)],
    "hardswish": [
        (5, 2, 96, 28),
        (5, 1, 240, 14),
        (5, 1, 120, 14),
        (5, 1, 144, 14),
        (5, 2, 288, 14),
        (5, 1, 576, 7),
    ],
    "silu": [
        (3, 1, 32, 112),
        (3, 2, 96, 112),
        (3, 1, 144, 56),
        (5, 2, 144, 56),
        (5, 1, 240, 28),
        (3, 2, 240, 28),
        (3, 1, 480, 14),
        (5, 1, 480, 14),
        (5, 1, 672, 14),
        (5, 2, 672, 14),
        (5, 1, 1152, 7),
        (3, 1, 1152, 7),
    ],
}


def main() -> None:
    """The mean is of the shapes with a clamp, which both sides fuse."""
    tiny = Convolution(1, 1, 2, 2, 2, 1).prepare()
    cases = [(shape, name) for name, shapes in LAYERS.items() for shape in shapes]
    clamped = [(shape, "relu6") for shape in dict.fromkeys(shape for shape, _ in cases)]
    times = []
    for shape, activation in clamped + [case for case in cases if "relu" not in case[1]]:
        kernel, stride, channels, side = shape
        layer = Convolution(kernel, stride, channels, channels, channels, side, activation)
        work = f"Depthwise {layer.window}, {channels} channels at {side}×{side}, {activation}"
        if is_chosen(work):
            times.append(compare(work, layer.prepare(), tiny, 1e-5, 0.95, turns=11))
    if len(times) > len(clamped):
        ours, theirs = (geometric_mean(side) for side in zip(*times[: len(clamped)], strict=True))
        report(f"Depthwise, geometric mean of {len(clamped)}", "XNNPACK", ours, theirs, 1.5)


if __name__ == "__main__":
    main()
