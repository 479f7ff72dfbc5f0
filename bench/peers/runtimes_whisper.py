"""examples/whisper beside CTranslate2 and whisper.cpp, on the sample clip.

Each is greedy, and is told the language. CTranslate2 alone is given the features.
"""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

import ctranslate2_whisper
import quern
import transcriber
import whispercpp_model
from compare import is_chosen, report
from hub_model import download
from quern.typing import Array
from samples import read_speech


def timed(transcribe: Callable[[], str]) -> transcriber.Transcript:
    start = time.perf_counter()
    text = transcribe()
    return transcriber.Transcript(text, time.perf_counter() - start)


def load_ctranslate2(folder: Path, compute_type: str, samples: Array) -> Callable[[], str]:
    model = ctranslate2_whisper.Whisper(folder, compute_type)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    features = quern.whisper_log_mel(samples)
    return lambda: str(tokenizer.decode(model.tokens(features, "en")))


def load_whispercpp(folder: Path, samples: Array) -> Callable[[], str]:
    with tempfile.NamedTemporaryFile() as file:
        whispercpp_model.write(folder, Path(file.name))
        return partial(whispercpp_model.transcribe, whispercpp_model.load(Path(file.name)), samples)


def compare(name: str, weights: str, samples: Array) -> None:
    work = f"{name} in {weights}, {len(samples) / 16000:.1f} s of speech"
    if not is_chosen(work):
        return
    folder = download(f"openai/{name}")
    if weights == "f32":
        peers = [("CTranslate2 in f32", load_ctranslate2(folder, "float32", samples), 1.3)]
    else:
        peers = [
            ("CTranslate2 in int8", load_ctranslate2(folder, "int8", samples), 1.5),
            ("whisper.cpp in Q8_0", load_whispercpp(folder, samples), 2.5),
        ]
    ours, *theirs = transcriber.time_in_turns(
        [partial(transcriber.run, folder, weights), *(partial(timed, call) for _, call, _ in peers)]
    )
    for (peer, _, target), seconds in zip(peers, theirs, strict=True):
        report(work, peer, ours, seconds, target)


def main() -> None:
    samples = read_speech() / np.float32(32768)
    for name in "whisper-tiny", "whisper-base":
        for weights in "f32", "int8":
            compare(name, weights, samples)


if __name__ == "__main__":
    main()
