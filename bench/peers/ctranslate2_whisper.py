"""Whisper in CTranslate2, from the folder that Hugging Face publishes."""

from pathlib import Path
from typing import Any

import ctranslate2

import ctranslate2_model
from ctranslate2_model import set_linear
from hub_model import Weights, read_json, read_weights
from quern.typing import Array


def _set_norm(spec: Any, weights: Weights, name: str) -> None:
    spec.gamma, spec.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]


def _set_attention(spec: Any, weights: Weights, name: str, *fused: str) -> None:
    """Each of `fused` has the initials of the projections that share a layer."""
    _set_norm(spec.layer_norm, weights, f"{name}_layer_norm")
    for linear, initials in zip(spec.linear[:-1], fused, strict=True):
        set_linear(linear, weights, *(f"{name}.{initial}_proj" for initial in initials))
    set_linear(spec.linear[-1], weights, f"{name}.out_proj")


def _set_stack(spec: Any, weights: Weights, stack: str) -> None:
    spec.position_encodings.encodings = weights[f"{stack}.embed_positions.weight"]
    _set_norm(spec.layer_norm, weights, f"{stack}.layer_norm")
    for number, layer in enumerate(spec.layer):
        name = f"{stack}.layers.{number}"
        _set_attention(layer.self_attention, weights, f"{name}.self_attn", "qkv")
        if stack == "decoder":
            _set_attention(layer.attention, weights, f"{name}.encoder_attn", "q", "kv")
        _set_norm(layer.ffn.layer_norm, weights, f"{name}.final_layer_norm")
        set_linear(layer.ffn.linear_0, weights, f"{name}.fc1")
        set_linear(layer.ffn.linear_1, weights, f"{name}.fc2")


def _specify(folder: Path) -> Any:
    config, generation = read_json(folder, "config"), read_json(folder, "generation_config")
    weights = read_weights(folder)
    spec = ctranslate2.specs.WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    set_linear(spec.encoder.conv1, weights, "encoder.conv1")
    set_linear(spec.encoder.conv2, weights, "encoder.conv2")
    _set_stack(spec.encoder, weights, "encoder")
    _set_stack(spec.decoder, weights, "decoder")
    spec.decoder.embeddings.weight = weights["decoder.embed_tokens.weight"]
    spec.decoder.projection.weight = weights["decoder.embed_tokens.weight"]
    ids = read_json(folder, "vocab") | read_json(folder, "added_tokens")
    spec.register_vocabulary(sorted(ids, key=ids.get))
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())
    return spec


class Whisper:
    def __init__(self, folder: Path, compute_type: str = "float32") -> None:
        self.model = ctranslate2_model.load(
            _specify(folder), ctranslate2.models.Whisper, compute_type
        )

    def tokens(self, features: Array, language: str | None, task: str = "transcribe") -> list[int]:
        """The greedy tokens of one window of [mels, 3000]. With no language, it detects one."""
        audio = self.model.encode(ctranslate2.StorageView.from_array(features[None]))
        spoken = f"<|{language}|>" if language else self.model.detect_language(audio)[0][0][0]
        prompt = ["<|startoftranscript|>", spoken, f"<|{task}|>", "<|notimestamps|>"]
        return list(self.model.generate(audio, [prompt], beam_size=1)[0].sequences_ids[0])
