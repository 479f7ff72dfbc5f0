"""A decoder of the Llama family in ONNX Runtime, from Hugging Face's weights as they are."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from onnx import helper

from onnx_session import one_thread_session
from quern.typing import Array


def _nodes(config: dict[str, Any]) -> list[onnx.NodeProto]:
    nodes: list[onnx.NodeProto] = []
    heads, key_heads = config["num_attention_heads"], config["num_key_value_heads"]

    def node(kind: str, *inputs: str, **attributes: Any) -> str:
        nodes.append(helper.make_node(kind, inputs, [f"value{len(nodes)}"], **attributes))
        return f"value{len(nodes) - 1}"

    def linear(x: str, name: str) -> str:
        rows = node("Gemm", node("Squeeze", x, "first_axis"), f"{name}.weight", transB=1)
        return node("Unsqueeze", rows, "first_axis")

    def norm(x: str, name: str) -> str:
        return node("RMSNormalization", x, f"{name}.weight", epsilon=config["rms_norm_eps"])

    x = node("Gather", "embed_tokens.weight", "tokens")
    for index in range(config["num_hidden_layers"]):
        layer = f"layers.{index}"
        y = norm(x, f"{layer}.input_layernorm")
        q, k, v = (linear(y, f"{layer}.self_attn.{part}_proj") for part in "qkv")
        q = node("RotaryEmbedding", q, "cos", "sin", num_heads=heads)
        k = node("RotaryEmbedding", k, "cos", "sin", num_heads=key_heads)
        y = node("Attention", q, k, v, is_causal=1, q_num_heads=heads, kv_num_heads=key_heads)
        x = node("Add", x, linear(y, f"{layer}.self_attn.o_proj"))
        y = norm(x, f"{layer}.post_attention_layernorm")
        gate, up = (linear(y, f"{layer}.mlp.{part}_proj") for part in ("gate", "up"))
        y = node("Mul", node("Mul", gate, node("Sigmoid", gate)), up)
        x = node("Add", x, linear(y, f"{layer}.mlp.down_proj"))
    linear(norm(x, "norm"), "embed_tokens")
    return nodes


def logits(config: dict[str, Any], weights: dict[str, Array], tokens: Sequence[int]) -> Array:
    """[tokens, vocabulary]. The weights are inputs, which spares copying them into the model."""
    depth = config["hidden_size"] // config["num_attention_heads"]
    frequencies = config["rope_theta"] ** -(np.arange(0, depth, 2) / depth)
    angles = np.outer(range(len(tokens)), frequencies)[None]
    inputs: dict[str, Array] = {
        **weights,
        "tokens": np.array([tokens], np.int64),
        "cos": np.cos(angles).astype(np.float32),
        "sin": np.sin(angles).astype(np.float32),
        "first_axis": np.zeros(1, np.int64),
    }
    nodes = _nodes(config)
    graph = helper.make_graph(
        nodes,
        "llama",
        [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
            for name, x in inputs.items()
        ],
        [helper.make_tensor_value_info(nodes[-1].output[0], onnx.TensorProto.FLOAT, None)],
    )
    model = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 23)])
    result: Array = one_thread_session(model).run(None, inputs)[0][0]
    return result
