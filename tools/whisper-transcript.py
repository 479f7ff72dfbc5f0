"""Shows that Whisper gives the same transcript from Quern's features as from its own.

The model runs in NumPy, with greedy decoding of English, so that PyTorch is not needed.
"""

import argparse
import json
import sys
from pathlib import Path

import numpy as np
import soundfile
from huggingface_hub import snapshot_download
from numpy.lib.stride_tricks import sliding_window_view
from safetensors.numpy import load_file
from scipy.special import ndtr, softmax
from tokenizers import Tokenizer
from transformers import WhisperFeatureExtractor

import quern
from quern.typing import Array

HEAD_SIZE = 64
PROMPT = "<|startoftranscript|><|en|><|transcribe|><|notimestamps|>"


def gelu(x: Array) -> Array:
    return np.asarray(x * ndtr(x))


def split_heads(x: Array) -> Array:
    return x.reshape(len(x), -1, HEAD_SIZE).swapaxes(0, 1)


class Whisper:
    def __init__(self, folder: Path) -> None:
        self.config = json.loads((folder / "config.json").read_text())
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.weights: dict[str, Array] = {
            name.removeprefix("model."): values.astype(np.float32)
            for name, values in load_file(folder / "model.safetensors").items()
        }

    def linear(self, name: str, x: Array) -> Array:
        weight = self.weights[f"{name}.weight"]
        return np.asarray(
            x @ weight.reshape(len(weight), -1).T + self.weights.get(f"{name}.bias", 0)
        )

    def convolve(self, name: str, x: Array, stride: int) -> Array:
        taps = sliding_window_view(np.pad(x, [(1, 1), (0, 0)]), 3, axis=0)[::stride]
        return gelu(self.linear(name, taps.reshape(len(taps), -1)))

    def norm(self, name: str, x: Array) -> Array:
        unit = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)
        return np.asarray(unit * self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"])

    def attend(
        self, name: str, x: Array, source: Array | None = None, causal: bool = False
    ) -> Array:
        x = self.norm(f"{name}_layer_norm", x)
        queries = split_heads(self.linear(f"{name}.q_proj", x))
        keys, values = (
            split_heads(self.linear(f"{name}.{part}_proj", x if source is None else source))
            for part in "kv"
        )
        scores = queries @ keys.swapaxes(1, 2) / HEAD_SIZE**0.5
        if causal:
            scores = np.where(np.tri(len(x), dtype=bool), scores, -np.inf)
        mixed = softmax(scores, axis=-1) @ values
        return self.linear(f"{name}.out_proj", mixed.swapaxes(0, 1).reshape(x.shape))

    def run_layers(self, side: str, x: Array, audio: Array | None = None) -> Array:
        x = x + self.weights[f"{side}.embed_positions.weight"][: len(x)]
        for number in range(self.config[f"{side}_layers"]):
            layer = f"{side}.layers.{number}"
            x += self.attend(f"{layer}.self_attn", x, causal=audio is not None)
            if audio is not None:
                x += self.attend(f"{layer}.encoder_attn", x, audio)
            hidden = self.linear(f"{layer}.fc1", self.norm(f"{layer}.final_layer_norm", x))
            x += self.linear(f"{layer}.fc2", gelu(hidden))
        return self.norm(f"{side}.layer_norm", x)

    def transcribe(self, features: Array) -> str:
        x = self.convolve("encoder.conv2", self.convolve("encoder.conv1", features.T, 1), 2)
        audio = self.run_layers("encoder", x)
        embeddings = self.weights["decoder.embed_tokens.weight"]
        tokens: list[int] = self.tokenizer.encode(PROMPT, add_special_tokens=False).ids
        end: int = self.config["eos_token_id"]
        while tokens[-1] != end and len(tokens) < self.config["max_target_positions"]:
            state = self.run_layers("decoder", embeddings[tokens], audio)[-1]
            # The tokens after the end are all special.
            tokens.append(int(np.argmax(embeddings[: end + 1] @ state)))
        return str(self.tokenizer.decode(tokens)).strip()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    speech = Path(__file__).parents[1] / "examples/data/speech.wav"
    parser.add_argument("audio", nargs="?", default=speech, help="its first 30 s are used")
    parser.add_argument(
        "--model", default="openai/whisper-tiny", help="on Hugging Face, or a folder"
    )
    arguments = parser.parse_args()

    channels, rate = soundfile.read(arguments.audio, dtype="float32", always_2d=True)
    audio = quern.resample(channels.mean(axis=1), rate, 16000)
    folder = Path(arguments.model)
    if not folder.is_dir():
        files = ["config.json", "preprocessor_config.json", "tokenizer.json", "model.safetensors"]
        folder = Path(snapshot_download(arguments.model, allow_patterns=files))
    model = Whisper(folder)
    extract = WhisperFeatureExtractor.from_pretrained(folder)
    theirs = extract(audio, sampling_rate=16000).input_features[0]
    ours = quern.whisper_log_mel(audio, extract.feature_size)

    their_text, our_text = model.transcribe(theirs), model.transcribe(ours)
    print(f"The features differ by at most {np.abs(ours - theirs).max():.1e}")
    print(f"From transformers' features: {their_text}\nFrom Quern's features:       {our_text}")
    print("The transcripts are the same" if our_text == their_text else "The transcripts differ")
    return int(our_text != their_text)


if __name__ == "__main__":
    sys.exit(main())
