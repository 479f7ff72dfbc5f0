"""A model of the Llama family in llama.cpp, which `tools/dev bench` builds for this CPU."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

import gguf
import numpy as np

from hub_model import read_json, read_weights
from quern.typing import Array

sys.path.append(os.environ["QUERN_LLAMA_CPP"])

from llama_cpp import llama_cpp  # noqa: E402


def write_q4_0(folder: Path, path: Path) -> None:
    """As llama-quantize leaves SmolLM2: its embeddings, which also give the logits, are in Q8_0."""
    config = read_json(folder, "config")
    layers, heads = config["num_hidden_layers"], config["num_attention_heads"]
    depth = config["hidden_size"] // heads
    file = gguf.GGUFWriter(path, "llama")
    file.add_block_count(layers)
    file.add_context_length(config["max_position_embeddings"])
    file.add_embedding_length(config["hidden_size"])
    file.add_feed_forward_length(config["intermediate_size"])
    file.add_head_count(heads)
    file.add_head_count_kv(config["num_key_value_heads"])
    file.add_rope_freq_base(config["rope_theta"])
    file.add_layer_norm_rms_eps(config["rms_norm_eps"])
    file.add_tokenizer_model("none")
    file.add_vocab_size(config["vocab_size"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers)
    for name, weight in read_weights(folder).items():
        # llama.cpp rotates neighbours, where Hugging Face pairs a head's two halves.
        if "q_proj" in name or "k_proj" in name:
            halves = weight.reshape(-1, 2, depth // 2, weight.shape[1])
            weight = halves.swapaxes(1, 2).reshape(weight.shape)
        kind = gguf.GGMLQuantizationType[
            "F32" if weight.ndim == 1 else "Q8_0" if "embed" in name else "Q4_0"
        ]
        known_as = names.get_name(f"model.{name}", [".weight"])
        assert known_as is not None, name
        file.add_tensor(known_as, gguf.quantize(weight, kind), raw_dtype=kind)
    file.write_header_to_file()
    file.write_kv_data_to_file()
    file.write_tensors_to_file()
    file.close()


@llama_cpp.llama_log_callback  # type: ignore[untyped-decorator]
def _ignore(level: int, text: bytes, context: object) -> None:
    pass


class LlamaCpp:
    """Called as the examples' LanguageModel is. Its weights are repacked, and its cache is f16."""

    def __init__(self, path: Path, capacity: int, threads: int, flash_attention: bool) -> None:
        llama_cpp.llama_log_set(_ignore, None)
        llama_cpp.llama_backend_init()
        model = llama_cpp.llama_model_load_from_file(
            bytes(path), llama_cpp.llama_model_default_params()
        )
        if not model:
            raise ValueError(f"llama.cpp cannot load {path}")
        options = llama_cpp.llama_context_default_params()
        options.n_ctx = capacity
        options.n_threads = options.n_threads_batch = threads
        options.flash_attn_type = int(flash_attention)
        self._context = llama_cpp.llama_init_from_model(model, options)
        self._vocabulary = llama_cpp.llama_vocab_n_tokens(llama_cpp.llama_model_get_vocab(model))

    def forget(self) -> None:
        llama_cpp.llama_memory_clear(llama_cpp.llama_get_memory(self._context), False)

    def __call__(self, tokens: Sequence[int]) -> Array:
        """The logits of the token that follows these, until the next call."""
        ids = (llama_cpp.llama_token * len(tokens))(*tokens)
        if llama_cpp.llama_decode(self._context, llama_cpp.llama_batch_get_one(ids, len(ids))):
            raise ValueError("llama.cpp failed to decode")
        logits = llama_cpp.llama_get_logits_ith(self._context, -1)
        return np.ctypeslib.as_array(logits, [self._vocabulary])
