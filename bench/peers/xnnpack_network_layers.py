"""Each distinct layer of the three mobile networks, with its own weights and its activation."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import quern
from compare import is_chosen
from litert_model import LiteRT
from samples import random_tensor
from xnnpack_timing import Pair, compare

sys.path.append(str(Path(__file__).parents[2] / "examples"))

from classifier import Weights, load_weights
from litert_mobile_networks import MobileModel
from mobile_architectures import ARCHITECTURES, Architecture, Excitation, Layer
from mobile_networks import SqueezeAndExcite, convolution, fully_connected

# None is the global pooling.
Step = Layer | Excitation | None
Shape = tuple[int, ...]


def list_steps(architecture: Architecture, weights: Weights) -> Iterator[tuple[Step, Shape]]:
    """With the shapes of their inputs."""
    side, channels = 224, 3
    for block in architecture.blocks:
        for layer in block.layers:
            if block.excitation and layer == block.layers[-1]:
                yield block.excitation, (1, side, side, channels)
            yield layer, (1, side, side, channels)
            side, channels = side // layer.stride, len(weights[f"{layer.name}.weight"])
    yield None, (1, side, side, channels)
    for layer in architecture.head:
        yield layer, (1, weights[f"{layer.name}.weight"].shape[1])


def describe(step: Step, shape: Shape, weights: Weights) -> str:
    channels, size = shape[-1], f" at {shape[1]}×{shape[1]}"
    if step is None:
        return f"Global average pooling of {channels}{size}"
    if isinstance(step, Excitation):
        middle = len(weights[f"{step.reduce.name}.weight"])
        return f"Squeeze-and-excite, {channels}→{middle}→{channels}{size}"
    outputs, inputs, *kernel = weights[f"{step.name}.weight"].shape
    ending = f", {step.activation}" if step.activation else ""
    if not step.norm:
        return f"Fully connected, {inputs}→{outputs}{ending}"
    window = f"{kernel[0]}×{kernel[1]}" + (f" stride {step.stride}" if step.stride > 1 else "")
    return f"{'Depthwise' if inputs == 1 else 'Conv'} {window}, {channels}→{outputs}{size}{ending}"


def prepare(step: Step, shape: Shape, weights: Weights) -> Pair:
    x, model = random_tensor(*shape), MobileModel(weights)
    if step is None:
        y = quern.global_average_pool2d(x)
        pooled = model.mean(model.input(x))
        return lambda: quern.global_average_pool2d(x, out=y), LiteRT(model, [pooled])
    if isinstance(step, Excitation):
        excite, y = SqueezeAndExcite(weights, step), x.copy()
        return lambda: excite(x, y, 1), LiteRT(model, [model.excite(model.input(x), step)])
    layer = convolution(weights, step) if step.norm else fully_connected(weights, step)
    y = layer(x)
    return lambda: layer(x, out=y), LiteRT(model, [model.apply(model.input(x), step)])


def prepare_tiny(step: Step, shape: Shape, weights: Weights) -> Pair:
    """The same calls, on one pixel of two channels."""
    few = {name: array[(slice(2),) * min(array.ndim, 2)] for name, array in weights.items()}
    return prepare(step, (*np.minimum(shape[:-1], 1).tolist(), 2), few)


def main() -> None:
    done = set()
    for architecture in ARCHITECTURES:
        weights = load_weights(architecture.model)
        for step, shape in list_steps(architecture, weights):
            layer = describe(step, shape, weights)
            if layer not in done and is_chosen(work := f"{architecture.title}: {layer}"):
                done.add(layer)
                pair, tiny = prepare(step, shape, weights), prepare_tiny(step, shape, weights)
                compare(work, pair, tiny, 1e-5, 0.95, turns=7)


if __name__ == "__main__":
    main()
