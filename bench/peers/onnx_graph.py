"""A classifier in ONNX Runtime, from timm's weights as they are: it folds the batch norms."""

from collections.abc import Callable
from typing import Any

import onnx
from onnx import helper, numpy_helper

from onnx_session import one_thread_session
from quern.typing import Array


class OnnxGraph:
    """Values go by name. The input is "x", and the weights have theirs."""

    def __init__(self, weights: dict[str, Array]) -> None:
        self._constants = {name: array for name, array in weights.items() if array.ndim}
        self._nodes: list[onnx.NodeProto] = []

    def constant(self, values: Array) -> str:
        name = f"constant{len(self._constants)}"
        self._constants[name] = values
        return name

    def node(self, kind: str, *inputs: str, **attributes: Any) -> str:
        output = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def conv(self, x: str, name: str, norm: str, stride: int) -> str:
        """It has a batch norm, or else a bias. With one input in a group, it is depthwise."""
        outputs, inputs, side, _ = self._constants[f"{name}.weight"].shape
        operands = [x, f"{name}.weight"] + ([] if norm else [f"{name}.bias"])
        group = outputs if inputs == 1 else 1
        x = self.node("Conv", *operands, strides=[stride] * 2, pads=[side // 2] * 4, group=group)
        parts = (f"{norm}.{part}" for part in ("weight", "bias", "running_mean", "running_var"))
        return self.node("BatchNormalization", x, *parts) if norm else x

    def runner(self, image: Array, features: str, classifier: str) -> Callable[[], Array]:
        """Ends with a fully connected layer. The call gives the logits of the HWC image."""
        parameters = f"{classifier}.weight", f"{classifier}.bias"
        logits = self.node("Gemm", self.node("Flatten", features), *parameters, transB=1)
        x = image.transpose(2, 0, 1)[None].copy()
        graph = helper.make_graph(
            self._nodes,
            "classifier",
            [helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, x.shape)],
            [helper.make_tensor_value_info(logits, onnx.TensorProto.FLOAT, [1, 1000])],
            [numpy_helper.from_array(array, name) for name, array in self._constants.items()],
        )
        session = one_thread_session(
            helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 17)])
        )
        return lambda: session.run(None, {"x": x})[0][0]
