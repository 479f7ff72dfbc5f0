"""Attention, beside the faster of ONNX Runtime's standard operator and its own fused one."""

from collections.abc import Callable

import onnx
from onnx import helper

import quern
from compare import is_chosen, report, require_same, time_in_turns
from onnx_session import one_thread_session
from quern.typing import Array
from samples import random_tensor

DEPTH = 64
# Heads, queries and keys.
LAYERS = [(6, 1500, 1500), (12, 197, 197), (6, 1, 1500), (6, 1, 100)]


def peer(kind: str, domain: str, inputs: dict[str, Array], **options: int) -> Callable[[], Array]:
    def tensor(name: str, shape: tuple[int, ...] | None) -> onnx.ValueInfoProto:
        return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)

    node = helper.make_node(kind, list(inputs), ["y"], None, None, domain, None, **options)
    operands = [tensor(name, x.shape) for name, x in inputs.items()]
    graph = helper.make_graph([node], kind, operands, [tensor("y", None)])
    model = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 23)])
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    session = one_thread_session(model)
    return lambda: session.run(None, inputs)[0]


def compare(work: str, heads: int, queries: int, keys: int) -> None:
    q, k, v = (random_tensor(1, heads, length, DEPTH) for length in (queries, keys, keys))
    # The fused operator takes its queries, and gives its result, with the heads side by side.
    rows = q.swapaxes(1, 2).reshape(1, queries, -1)
    standard = peer("Attention", "", {"q": q, "k": k, "v": v})
    fused = peer(
        "MultiHeadAttention", "com.microsoft", {"q": rows, "k": k, "v": v}, num_heads=heads
    )
    y = quern.attention(q, k, v)
    require_same(y, standard(), 1e-4)
    require_same(y.swapaxes(1, 2).reshape(rows.shape), fused(), 1e-4)
    ours, *theirs = time_in_turns([lambda: quern.attention(q, k, v), standard, fused], 7)
    report(work, "ONNX Runtime", ours, min(theirs))


def main() -> None:
    for heads, queries, keys in LAYERS:
        if is_chosen(work := f"Attention, {heads} heads of {queries}×{keys}×{DEPTH}, from Python"):
            compare(work, heads, queries, keys)


if __name__ == "__main__":
    main()
