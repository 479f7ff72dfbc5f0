"""A decoder of the Llama family, such as SmolLM2, with every layer run by Quern."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import ml_dtypes  # noqa: F401  It teaches NumPy the weights' bf16.
import numpy as np
from huggingface_hub import hf_hub_download
from safetensors import SafetensorError
from safetensors.numpy import load_file
from tokenizers import Tokenizer

import quern
from quern.typing import Array

FORMATS = ("f32", "q8_0", "q4_0")
# A longer prompt goes through in pieces, whose activations stay in the cache.
PIECE_LENGTH = 256

Weights = dict[str, Array]
Linear = quern.FullyConnected | quern.QuantizedFullyConnected


@dataclass(frozen=True)
class Config:
    """The part of config.json that the network follows."""

    hidden_size: int
    intermediate_size: int
    num_hidden_layers: int
    num_attention_heads: int
    num_key_value_heads: int
    max_position_embeddings: int
    rms_norm_eps: float
    rope_theta: float
    eos_token_id: int

    @property
    def depth(self) -> int:
        return self.hidden_size // self.num_attention_heads


def _find(model: str, name: str) -> Path:
    """In a folder, or else in the Hugging Face repository of that name."""
    return Path(model, name) if Path(model).is_dir() else Path(hf_hub_download(model, name))


def load_config(model: str) -> Config:
    path = _find(model, "config.json")
    try:
        settings = json.loads(path.read_bytes())
        variations = [settings.get(name) for name in ("rope_scaling", "attention_bias", "mlp_bias")]
        if settings["model_type"] != "llama" or any(variations):
            raise ValueError("it has another architecture")
        return Config(*(settings[field.name] for field in fields(Config)))
    except (AttributeError, KeyError, ValueError) as error:
        raise ValueError(f"{path} is not that of a model like SmolLM2: {error}") from error


def load_weights(model: str) -> Weights:
    path = _find(model, "model.safetensors")
    try:
        return load_file(path)
    except SafetensorError as error:
        raise ValueError(f"{path}: {error}") from error


def load_tokenizer(model: str) -> Tokenizer:
    path = _find(model, "tokenizer.json")
    try:
        return Tokenizer.from_buffer(path.read_bytes())
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error


def linear(weight: Array, weight_format: str) -> Linear:
    if weight_format == "f32":
        return quern.FullyConnected(quern.convert(weight, np.float32))
    return quern.QuantizedFullyConnected(weight, format=weight_format)


class Activations:
    """The buffers of `length` tokens, which every block reuses, and their views by head."""

    def __init__(self, config: Config, length: int) -> None:
        heads, key_heads = config.num_attention_heads, config.num_key_value_heads

        def rows(width: int) -> Array:
            return np.empty((length, width), np.float32)

        def by_head(x: Array) -> Array:
            return x.reshape(length, -1, config.depth).swapaxes(0, 1)

        self.length = length
        self.normed = rows(config.hidden_size)
        self.projected = rows((heads + 2 * key_heads) * config.depth)
        self.queries, self.keys_and_values = np.split(by_head(self.projected), [heads])
        self.queries_and_keys = by_head(self.projected)[: heads + key_heads]
        self.attended = rows(config.hidden_size)
        self.attended_heads = by_head(self.attended)
        self.widened = rows(2 * config.intermediate_size)
        self.gates, self.gated_values = np.split(self.widened, 2, axis=1)
        self.gated = rows(config.intermediate_size)


class Block:
    """Attention and a gated feed-forward network, each of which adds to the residual stream."""

    def __init__(
        self, config: Config, weights: Weights, index: int, weight_format: str, capacity: int
    ) -> None:
        def weight(name: str) -> Array:
            return weights[f"model.layers.{index}.{name}.weight"]

        def joined(*names: str) -> Linear:
            return linear(np.concatenate([weight(name) for name in names]), weight_format)

        self.eps = config.rms_norm_eps
        self.first_norm = quern.convert(weight("input_layernorm"), np.float32)
        self.project = joined("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj")
        self.merge = joined("self_attn.o_proj")
        self.second_norm = quern.convert(weight("post_attention_layernorm"), np.float32)
        self.widen = joined("mlp.gate_proj", "mlp.up_proj")
        self.narrow = joined("mlp.down_proj")
        # The heads of keys, then those of values.
        shape = (2 * config.num_key_value_heads, capacity, config.depth)
        self.cache = np.empty(shape, np.float32 if weight_format == "f32" else np.float16)
        self.keys, self.values = np.split(self.cache, 2)

    def remember(
        self, x: Array, a: Activations, angles: tuple[Array, Array], end: int, threads: int
    ) -> None:
        """Makes the queries of x, and caches its keys and values up to the position `end`."""
        quern.rms_norm(x, self.first_norm, self.eps, out=a.normed, threads=threads)
        self.project(a.normed, out=a.projected, threads=threads)
        quern.rotary_embedding(a.queries_and_keys, *angles, out=a.queries_and_keys, threads=threads)
        quern.convert(a.keys_and_values, self.cache.dtype, out=self.cache[:, end - len(x) : end])

    def update(self, x: Array, queries: Array, a: Activations, end: int, threads: int) -> None:
        keys, values = self.keys[:, :end], self.values[:, :end]
        quern.attention(queries, keys, values, causal=True, out=a.attended_heads, threads=threads)
        self.merge(a.attended, x, out=x, threads=threads)
        quern.rms_norm(x, self.second_norm, self.eps, out=a.normed, threads=threads)
        self.widen(a.normed, out=a.widened, threads=threads)
        quern.gated_activation(a.gates, a.gated_values, out=a.gated, threads=threads)
        self.narrow(a.gated, x, out=x, threads=threads)


class LanguageModel:
    """It remembers the last `length` tokens that it was given. Lower that to take some back."""

    def __init__(
        self, config: Config, weights: Weights, weight_format: str, capacity: int, threads: int = 1
    ) -> None:
        self.config, self.capacity, self.threads, self.length = config, capacity, threads, 0
        self.embeddings = weights["model.embed_tokens.weight"]
        self.blocks = [
            Block(config, weights, index, weight_format, capacity)
            for index in range(config.num_hidden_layers)
        ]
        self.norm = quern.convert(weights["model.norm.weight"], np.float32)
        # Four bits cost the most here, so llama.cpp's Q4_0 files keep eight too.
        head_format = "q8_0" if weight_format == "q4_0" else weight_format
        self.head = linear(weights.get("lm_head.weight", self.embeddings), head_format)
        self.cos, self.sin = quern.rotary_tables(capacity, config.depth, config.rope_theta)
        self.one_token = Activations(config, 1)

    def __call__(self, tokens: Sequence[int]) -> Array:
        """The logits of the token that follows these."""
        states = [self._read(piece, only_last=True) for piece in self._pieces(tokens)]
        return self._logits(states[-1]).ravel()

    def all_logits(self, tokens: Sequence[int]) -> Array:
        """[tokens, vocabulary]: what follows each one."""
        states = [self._read(piece, only_last=False) for piece in self._pieces(tokens)]
        return self._logits(np.concatenate(states))

    def _pieces(self, tokens: Sequence[int]) -> list[Sequence[int]]:
        room = self.capacity - self.length
        if not 0 < len(tokens) <= room:
            raise ValueError(f"there is room for 1 to {room} tokens, and not for {len(tokens)}")
        return [tokens[i : i + PIECE_LENGTH] for i in range(0, len(tokens), PIECE_LENGTH)]

    def _read(self, tokens: Sequence[int], only_last: bool) -> Array:
        x = quern.convert(self.embeddings.take(tokens, axis=0), np.float32)
        a = self.one_token if len(x) == 1 else Activations(self.config, len(x))
        start, end = self.length, self.length + len(x)
        angles = self.cos[start:end], self.sin[start:end]
        for block in self.blocks:
            block.remember(x, a, angles, end, self.threads)
            queries = a.queries
            # From the last block, the other tokens need only their keys and values.
            if only_last and block is self.blocks[-1]:
                x, queries, a = x[-1:], queries[:, -1:], self.one_token
            block.update(x, queries, a, end, self.threads)
        self.length = end
        return x

    def _logits(self, x: Array) -> Array:
        quern.rms_norm(x, self.norm, self.config.rms_norm_eps, out=x, threads=self.threads)
        return self.head(x, threads=self.threads)
