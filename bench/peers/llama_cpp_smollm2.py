"""SmolLM2 in Q4_0, beside the faster of llama.cpp with and without its flash attention.

Both have the same weights and an f16 cache, and both are called from Python.
"""

import sys
import tempfile
from pathlib import Path
from timeit import timeit

import numpy as np

from compare import is_chosen, report, require_same, time_in_turns
from hub_model import download
from llama_cpp_model import LlamaCpp, write_q4_0
from quern.typing import Array

sys.path.append(str(Path(__file__).parents[2] / "examples"))

from language_model import LanguageModel, load_config, load_tokenizer, load_weights  # noqa: E402
from smollm2 import MODEL  # noqa: E402
from smollm2_perplexity import SAMPLE  # noqa: E402

PROMPT_LENGTH, CAPACITY = 256, 512
TOKENS_A_CALL = 4


class Speaker:
    """Either side, and the logits that it gave last."""

    def __init__(self, model: LanguageModel | LlamaCpp, prompt: list[int]) -> None:
        self.model, self.prompt = model, prompt
        self.logits: Array = model(prompt)

    def read_prompt(self) -> None:
        if isinstance(self.model, LlamaCpp):
            self.model.forget()
        else:
            self.model.length = 0
        self.logits = self.model(self.prompt)

    def generate(self) -> None:
        for _ in range(TOKENS_A_CALL):
            self.logits = self.model([int(self.logits.argmax())])


def compare(folder: Path, file: Path) -> None:
    prompt = load_tokenizer(str(folder)).encode(SAMPLE.read_text("utf-8")).ids[:PROMPT_LENGTH]
    models: list[LanguageModel | LlamaCpp] = [
        LanguageModel(load_config(str(folder)), load_weights(str(folder)), "q4_0", CAPACITY),
        *(LlamaCpp(file, CAPACITY, 1, flash) for flash in (False, True)),
    ]
    speakers = [Speaker(model, prompt) for model in models]
    # Activations in 8 bits magnify last bits, so that llama.cpp's own two differ by some percent.
    for peer in speakers[1:]:
        require_same(speakers[0].logits, peer.logits, 0.08)
    if is_chosen(work := f"SmolLM2-135M in Q4_0, a prompt of {PROMPT_LENGTH} tokens"):
        # These calls are too long to need warming up, or repeating within a turn.
        turns = [[timeit(speaker.read_prompt, number=1) for speaker in speakers] for _ in range(3)]
        ours, *theirs = np.median(turns, axis=0)
        report(work, "llama.cpp", ours, min(theirs), 1.4)
    if is_chosen(work := "SmolLM2-135M in Q4_0, generating a token after it"):
        ours, *theirs = time_in_turns([speaker.generate for speaker in speakers], 15)
        report(work, "llama.cpp", ours / TOKENS_A_CALL, min(theirs) / TOKENS_A_CALL, 1.0)


def main() -> None:
    folder = download(MODEL)
    with tempfile.TemporaryDirectory() as scratch:
        write_q4_0(folder, Path(scratch, "model.gguf"))
        compare(folder, Path(scratch, "model.gguf"))


if __name__ == "__main__":
    main()
