"""Whisper in whisper.cpp, with Q8_0 weights, from the folder that Hugging Face publishes."""

import re
import struct
from pathlib import Path
from typing import Any

import numpy as np
from gguf import GGML_QUANT_VERSION, GGMLQuantizationType, LlamaFileType, quants
from pywhispercpp.model import Model

from hub_model import read_json, read_weights
from quern.typing import Array

MAGIC = 0x67676D6C
FILE_TYPE = 1000 * GGML_QUANT_VERSION + LlamaFileType.MOSTLY_Q8_0
SIZES = [
    "vocab_size",
    *("max_source_positions", "d_model", "encoder_attention_heads", "encoder_layers"),
    *("max_target_positions", "d_model", "decoder_attention_heads", "decoder_layers"),
    "num_mel_bins",
]
# From transformers' words to OpenAI's.
NAMES = {
    "embed_positions.weight": "positional_embedding",
    "embed_tokens": "token_embedding",
    "encoder.layer_norm": "encoder.ln_post",
    "encoder_attn": "cross_attn",
    "fc1": "mlp.0",
    "fc2": "mlp.2",
    "final_layer_norm": "mlp_ln",
    "k_proj": "key",
    "layer_norm": "ln",
    "layers": "blocks",
    "out_proj": "out",
    "q_proj": "query",
    "self_attn": "attn",
    "v_proj": "value",
}


def _integers(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}i", *values)


def _vocabulary(folder: Path) -> bytes:
    """vocab.json spells a byte as itself if it prints, and the others as characters from 256 on."""
    hidden = [*range(33), *range(127, 161), 173]
    unspell = dict(enumerate(hidden, 256))
    ids = read_json(folder, "vocab")
    pieces = [text.translate(unspell).encode("latin-1") for text in sorted(ids, key=ids.get)]
    return _integers(len(pieces)) + b"".join(_integers(len(piece)) + piece for piece in pieces)


def _tensor(name: str, values: Array) -> bytes:
    """In the type that whisper.cpp's own quantiser leaves it."""
    name = re.sub("|".join(map(re.escape, NAMES)), lambda match: NAMES[match[0]], name)
    kind = GGMLQuantizationType.F32
    if values.ndim == 3:
        kind = GGMLQuantizationType.F16
    elif values.ndim == 2 and "positional" not in name:
        kind = GGMLQuantizationType.Q8_0
    elif "conv" in name:
        values = values[:, None]
    header = _integers(values.ndim, len(name), kind, *values.shape[::-1])
    return header + name.encode() + bytes(quants.quantize(values, kind).tobytes())


def write(folder: Path, path: Path) -> None:
    config = read_json(folder, "config")
    filters = np.array(read_json(folder, "preprocessor_config")["mel_filters"], np.float32)
    with path.open("wb") as file:
        file.write(_integers(MAGIC, *(config[size] for size in SIZES), FILE_TYPE))
        file.write(_integers(*filters.shape) + filters.tobytes() + _vocabulary(folder))
        file.writelines(_tensor(*item) for item in read_weights(folder).items())


def load(path: Path) -> Any:
    """Greedy English on one thread, with no timestamps and no second tries."""
    return Model(
        str(path),
        redirect_whispercpp_logs_to=None,
        context_params={"use_gpu": False, "flash_attn": True},
        n_threads=1,
        language="en",
        no_timestamps=True,
        temperature_inc=0,
        greedy={"best_of": 1},
        print_progress=False,
    )


def transcribe(model: Any, samples: Array) -> str:
    return " ".join(segment.text for segment in model.transcribe(samples))
