"""ResNet-18 in ONNX Runtime, from timm's weights as they are: the runtime folds the batch norms."""

from collections.abc import Callable
from typing import Any

import onnx
from onnx import helper, numpy_helper

from onnx_session import one_thread_session
from quern.typing import Array


def _model(weights: dict[str, Array]) -> onnx.ModelProto:
    nodes: list[onnx.NodeProto] = []

    def node(kind: str, *inputs: str, **attributes: Any) -> str:
        nodes.append(helper.make_node(kind, inputs, [f"value{len(nodes)}"], **attributes))
        return f"value{len(nodes) - 1}"

    def conv(x: str, name: str, norm: str, stride: int) -> str:
        pad = weights[f"{name}.weight"].shape[-1] // 2
        x = node("Conv", x, f"{name}.weight", strides=[stride] * 2, pads=[pad] * 4)
        parts = ("weight", "bias", "running_mean", "running_var")
        return node("BatchNormalization", x, *(f"{norm}.{part}" for part in parts))

    x = node("Relu", conv("x", "conv1", "bn1", 2))
    x = node("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for index in range(8):
        name = f"layer{index // 2 + 1}.{index % 2}"
        stride = 2 if index in (2, 4, 6) else 1
        y = node("Relu", conv(x, f"{name}.conv1", f"{name}.bn1", stride))
        y = conv(y, f"{name}.conv2", f"{name}.bn2", 1)
        if stride == 2:
            x = conv(x, f"{name}.downsample.0", f"{name}.downsample.1", 2)
        x = node("Relu", node("Add", y, x))
    x = node(
        "Gemm", node("Flatten", node("GlobalAveragePool", x)), "fc.weight", "fc.bias", transB=1
    )

    graph = helper.make_graph(
        nodes,
        "resnet18",
        [helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, [1, 3, 224, 224])],
        [helper.make_tensor_value_info(x, onnx.TensorProto.FLOAT, [1, 1000])],
        [numpy_helper.from_array(array, name) for name, array in weights.items() if array.ndim],
    )
    return helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 17)])


def runner(weights: dict[str, Array], image: Array) -> Callable[[], Array]:
    """A call that gives the logits of one HWC image."""
    session = one_thread_session(_model(weights))
    inputs = {"x": image.transpose(2, 0, 1)[None].copy()}
    return lambda: session.run(None, inputs)[0][0]
