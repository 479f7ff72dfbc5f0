"""int8 layers of ResNets and MobileNets, beside XNNPACK and ONNX Runtime's fastest exact form."""

import statistics
import timeit
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import quern
from compare import is_chosen, report, time_in_turns
from int8_layer import Layer, OnnxRuntime, random_layer
from litert_model import LiteRT
from samples import RANDOM, on_cache_line

# The kernel's side, the stride, the inputs, the outputs and the image's side.
CONVOLUTIONS = {
    "3×3": [
        (3, 1, 64, 64, 56),
        (3, 1, 128, 128, 28),
        (3, 1, 256, 256, 14),
        (3, 1, 512, 512, 7),
        (3, 2, 64, 128, 56),
        (3, 2, 256, 512, 14),
        (3, 2, 3, 32, 224),
    ],
    "1×1": [
        (1, 1, 32, 16, 112),
        (1, 1, 16, 96, 112),
        (1, 1, 144, 24, 56),
        (1, 1, 32, 192, 28),
        (1, 1, 384, 64, 14),
        (1, 1, 96, 576, 14),
        (1, 1, 960, 160, 7),
        (1, 1, 320, 1280, 7),
        (1, 1, 256, 64, 56),
        (1, 2, 64, 128, 56),
    ],
    "depthwise": [
        (3, 1, 32, 32, 112),
        (3, 2, 96, 96, 112),
        (3, 1, 144, 144, 56),
        (3, 1, 192, 192, 28),
        (3, 1, 384, 384, 14),
        (3, 2, 576, 576, 14),
        (3, 1, 960, 960, 7),
        (5, 1, 120, 120, 28),
    ],
}
# Rows, inputs and outputs.
FULLY_CONNECTED = [(1, 512, 1000), (1, 1280, 1000), (4, 2048, 1000), (64, 1280, 1000)]

Shape = tuple[int, ...]


def lacks_vnni() -> bool:
    info = quern.info()
    return info["isa"].startswith("avx") and not any("vnni" in e for e in info["extensions"])


def cases() -> Iterator[tuple[str, str, Shape, Shape, int, float]]:
    """The kind, name, input's shape, weight's shape, stride, and target beside XNNPACK."""
    for kind, shapes in CONVOLUTIONS.items():
        for kernel, stride, inputs, outputs, side in shapes:
            name = "depthwise" if kind == "depthwise" else "conv"
            window = f"{kernel}×{kernel}" + (f" stride {stride}" if stride > 1 else "")
            work = f"int8 {name} {window}, {inputs}→{outputs} at {side}×{side}"
            weights = (outputs, 1 if kind == "depthwise" else inputs, kernel, kernel)
            target = 1.8 if kind == "3×3" and inputs >= 64 and lacks_vnni() else 0.95
            yield kind, work, (1, side, side, inputs), weights, stride, target
    for rows, inputs, outputs in FULLY_CONNECTED:
        work = f"int8 fully connected, {inputs}→{outputs}, batch {rows}"
        yield "fully connected", work, (rows, inputs), (outputs, inputs), 1, 0.95


def prepare(layer: Layer) -> list[Callable[[], Any]]:
    """The calls of Quern, XNNPACK and ONNX Runtime, which are shown to give the same bits."""
    op, x = layer.for_quern(), on_cache_line(layer.x)
    y = op(x)
    model, output = layer.for_litert()
    xnnpack = LiteRT(model, [output])
    np.testing.assert_array_equal(y, xnnpack.output(), strict=True)
    forms = [OnnxRuntime(layer, form) for form in OnnxRuntime.FORMS]
    exact = [form.invoke for form in forms if np.array_equal(form.output(), y)]
    fastest = min(exact, key=lambda call: min(timeit.repeat(call, number=1, repeat=7)))
    return [lambda: op(x, out=y), xnnpack.invoke, fastest]


def time_layer(shape: Shape, weights: Shape, stride: int) -> list[float]:
    """The three are reached through different Python, so each is timed less a tiny call."""
    layer = random_layer(RANDOM, shape, weights, stride=stride)
    tiny = random_layer(RANDOM, (1,) * len(shape), (1,) * len(weights))
    times = time_in_turns(prepare(layer) + prepare(tiny), 15)
    return [whole - call for whole, call in zip(times[:3], times[3:], strict=True)]


def main() -> None:
    # Of each kind, Quern's times and the faster peer's.
    results: dict[str, list[tuple[float, float]]] = {}
    for kind, work, shape, weights, stride, target in cases():
        if is_chosen(work):
            ours, xnnpack, onnx_runtime = time_layer(shape, weights, stride)
            report(work, "XNNPACK", ours, xnnpack, target)
            report(work, "ONNX Runtime", ours, onnx_runtime)
            results.setdefault(kind, []).append((ours, min(xnnpack, onnx_runtime)))
    for kind, pairs in results.items():
        ours, theirs = map(statistics.geometric_mean, zip(*pairs, strict=True))
        work = f"int8 {kind}, geometric mean of {len(pairs)}"
        report(work, "The faster of XNNPACK and ONNX Runtime", ours, theirs, 1.15)


if __name__ == "__main__":
    main()
