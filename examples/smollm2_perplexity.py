"""Prints SmolLM2's perplexity on a text in each format of weights, and how it strays from f32's."""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from language_model import FORMATS, LanguageModel, load_config, load_tokenizer, load_weights
from smollm2 import run

SAMPLE = Path(__file__).parent / "data/mill.txt"
# The text is read in windows of this many tokens, each with an empty cache.
WINDOW = 512


def predict(model: LanguageModel, tokens: Sequence[int]) -> tuple[float, list[int]]:
    """The perplexity of all tokens but the first, and the likeliest token in place of each."""
    surprise, likeliest = 0.0, []
    for start in range(0, len(tokens) - 1, WINDOW):
        window = tokens[start : start + WINDOW + 1]
        model.length = 0
        for logits, token in zip(model.all_logits(window[:-1]), window[1:], strict=True):
            logits -= logits.max()
            surprise += np.log(np.exp(logits).sum(dtype=float)) - logits[token]
            likeliest.append(int(logits.argmax()))
    return float(np.exp(surprise / len(likeliest))), likeliest


def compare(arguments: argparse.Namespace) -> Iterator[str]:
    try:
        text = arguments.text.read_text("utf-8-sig")
    except UnicodeError as error:
        raise ValueError(f"{arguments.text}: {error}") from error
    tokenizer = load_tokenizer(arguments.model)
    tokenizer.encode_special_tokens = True
    tokens = tokenizer.encode(text).ids
    if len(tokens) < 2:
        raise ValueError(f"{arguments.text} has fewer than two tokens")
    config, weights = load_config(arguments.model), load_weights(arguments.model)
    yield f"{len(tokens):,} tokens\nWeights  Perplexity  Likeliest token as in f32\n"
    in_f32: list[int] = []
    for name in FORMATS:
        model = LanguageModel(config, weights, name, WINDOW, arguments.threads)
        perplexity, likeliest = predict(model, tokens)
        in_f32 = in_f32 or likeliest
        yield f"{name:7}  {perplexity:10.2f}  {np.equal(likeliest, in_f32).mean():25.1%}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path, nargs="?", default=SAMPLE, help="a file in UTF-8")
    run(parser, compare)


if __name__ == "__main__":
    main()
