"""Layers whose channels do not fill a vector, and long 1-D kernels, beside ONNX Runtime.

Each side has its own layout, NHWC or NCHW, and its input and output in place.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from onnx import TensorProto, helper, numpy_helper

import quern
from compare import is_chosen, report, require_same, time_in_turns
from onnx_session import one_thread_session
from quern.typing import Array
from samples import on_cache_line, random_tensor

# The channels, and the image's side.
OFF_THE_VECTOR = [(3, 112), (12, 56), (58, 28), (116, 14)]
# The inputs, outputs and groups, the kernel's side, the stride and the image's side.
SMALL_GROUPS = [
    (64, 64, 32, 3, 1, 56),
    (128, 128, 32, 3, 1, 28),
    (256, 256, 32, 3, 1, 14),
    (256, 256, 32, 3, 2, 28),
    (32, 64, 32, 3, 1, 56),
    (3, 24, 3, 7, 2, 112),
    (1, 1, 1, 5, 1, 112),
    (3, 3, 3, 5, 1, 112),
    (3, 3, 1, 5, 1, 112),
]
# The inputs and outputs, the kernel's side, the stride and the image's side.
DENSE = [
    (channels, channels, kernel, stride, side)
    for channels, side in OFF_THE_VECTOR
    for kernel, stride in ((1, 1), (3, 1), (3, 2))
] + [
    (3, 12, 1, 1, 112),
    (12, 3, 1, 1, 112),
    (24, 58, 1, 1, 56),
    (3, 12, 3, 2, 224),
    (12, 3, 3, 1, 56),
    (1, 8, 5, 1, 112),
    (1, 32, 5, 1, 28),
    (3, 16, 5, 1, 112),
    (3, 58, 5, 2, 112),
]
# The inputs, outputs and groups, and the length.
LONG_KERNELS = [
    (1, 1, 1, 16000),
    (2, 2, 1, 4000),
    (4, 4, 1, 4000),
    (3, 3, 3, 4000),
    (64, 64, 64, 1000),
]


class Sides(NamedTuple):
    """Both calls, and both outputs in NHWC."""

    calls: list[Callable[[], object]]
    ours: Array
    theirs: Array


def beside_onnx(call: Callable[..., Array], x: Array, node: Any, **constants: Array) -> Sides:
    y = call(x)
    source, result = (on_cache_line(array.transpose(0, 3, 1, 2)) for array in (x, np.zeros_like(y)))
    graph = helper.make_graph(
        [node],
        "layer",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, source.shape)],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, result.shape)],
        [numpy_helper.from_array(values, name) for name, values in constants.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    session = one_thread_session(model)
    binding = session.io_binding()
    binding.bind_cpu_input("x", source)
    binding.bind_output("y", "cpu", 0, np.float32, result.shape, result.ctypes.data)
    calls: list[Callable[[], object]] = [
        lambda: call(x, out=y),
        lambda: session.run_with_iobinding(binding),
    ]
    return Sides(calls, y, result.transpose(0, 2, 3, 1))


def convolution(
    image: tuple[int, int, int], outputs: int, groups: int, kernel: tuple[int, int], stride: int
) -> Sides:
    weight, bias = random_tensor(outputs, image[2] // groups, *kernel), random_tensor(outputs)
    pads = [side // 2 for side in kernel] * 2
    node = helper.make_node(
        "Conv", ["x", "w", "b"], ["y"], group=groups, pads=pads, strides=[stride] * 2
    )
    conv = quern.Conv2d(weight, bias, stride, pads, groups=groups)
    return beside_onnx(conv, random_tensor(1, *image), node, w=weight, b=bias)


def max_pooling(image: tuple[int, int, int], kernel: int, stride: int) -> Sides:
    padding = (kernel - 1) // 2
    node = helper.make_node(
        "MaxPool", ["x"], ["y"], kernel_shape=[kernel] * 2, pads=[padding] * 4, strides=[stride] * 2
    )
    pool = partial(quern.max_pool2d, kernel_size=kernel, stride=stride, padding=padding)
    return beside_onnx(pool, random_tensor(1, *image), node)


def window(kernel: int, stride: int) -> str:
    return f"{kernel}×{kernel}" + f" stride {stride}" * (stride > 1)


def cases() -> Iterator[tuple[str, Callable[[], Sides]]]:
    for channels, side in OFF_THE_VECTOR:
        image, size = (side, side, channels), f"{channels} channels at {side}×{side}"
        for stride in (1, 2):
            work = f"Depthwise {window(3, stride)}, {size}"
            yield work, partial(convolution, image, channels, channels, (3, 3), stride)
        for kernel, stride in ((2, 2), (3, 2), (3, 1)):
            work = f"Max pooling {window(kernel, stride)}, {size}"
            yield work, partial(max_pooling, image, kernel, stride)
    for inputs, outputs, groups, kernel, stride, side in SMALL_GROUPS:
        work = (
            f"Conv {window(kernel, stride)}, {inputs}→{outputs}, groups={groups}, at {side}×{side}"
        )
        image = (side, side, inputs)
        yield work, partial(convolution, image, outputs, groups, (kernel, kernel), stride)
    for inputs, outputs, kernel, stride, side in DENSE:
        work = f"Dense conv {window(kernel, stride)}, {inputs}→{outputs} at {side}×{side}"
        yield work, partial(convolution, (side, side, inputs), outputs, 1, (kernel, kernel), stride)
    for inputs, outputs, groups, length in LONG_KERNELS:
        work = f"Conv of 101 taps, {inputs}→{outputs}, groups={groups}, over {length:,}"
        yield work, partial(convolution, (1, length, inputs), outputs, groups, (1, 101), 1)


def main() -> None:
    """Their Python differs, so each side is timed less its call on one element."""
    pixel = (1, 1, 1)
    tiny = {False: convolution(pixel, 1, 1, (1, 1), 1), True: max_pooling(pixel, 1, 1)}
    for work, prepare in cases():
        if is_chosen(work):
            sides = prepare()
            calls = sides.calls + tiny["pooling" in work].calls
            ours, theirs, our_call, their_call = time_in_turns(calls, 11)
            require_same(sides.ours, sides.theirs, 6e-5)
            report(work, "ONNX Runtime", ours - our_call, theirs - their_call, 1)


if __name__ == "__main__":
    main()
