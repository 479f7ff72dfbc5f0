"""Answers a prompt with SmolLM2, greedily, with every layer run by Quern.

It needs `pip install tokenizers safetensors ml_dtypes huggingface_hub`.
"""

import argparse
import sys
from collections.abc import Callable, Iterator, Sequence

from tokenizers.decoders import DecodeStream

from language_model import FORMATS, LanguageModel, load_config, load_tokenizer, load_weights

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# The conversation that the model was tuned on, with its default system message.
CHAT = (
    "<|im_start|>system\n"
    "You are a helpful AI assistant named SmolLM, trained by Hugging Face<|im_end|>\n"
    "<|im_start|>user\n",
    "<|im_end|>\n<|im_start|>assistant\n",
)

# From the command line to the pieces of the output.
Command = Callable[[argparse.Namespace], Iterator[str]]


def generate(model: LanguageModel, prompt: Sequence[int]) -> Iterator[int]:
    """The likeliest token each time, until the model ends its turn or its cache is full."""
    token = int(model(prompt).argmax())
    while token != model.config.eos_token_id:
        yield token
        if model.length == model.capacity:
            return
        token = int(model([token]).argmax())


def answer(arguments: argparse.Namespace) -> Iterator[str]:
    config, tokenizer = load_config(arguments.model), load_tokenizer(arguments.model)
    before, after = (tokenizer.encode(text).ids for text in CHAT)
    # A prompt that spells a special token stays text. One that is no Unicode is refused.
    tokenizer.encode_special_tokens = True
    prompt = before + tokenizer.encode(arguments.prompt.encode().decode()).ids + after
    capacity = min(len(prompt) + arguments.max_tokens - 1, config.max_position_embeddings)
    weights = load_weights(arguments.model)
    model = LanguageModel(config, weights, arguments.weights, capacity, arguments.threads)
    del weights
    # A character may take several tokens.
    stream = DecodeStream(skip_special_tokens=True)
    for token in generate(model, prompt):
        yield stream.step(tokenizer, token) or ""
    yield "\n"


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def run(parser: argparse.ArgumentParser, command: Command) -> None:
    """Adds the options that every command takes, and prints its output as it comes."""
    parser.add_argument("--model", default=MODEL, help="a Hugging Face name, or a folder")
    parser.add_argument("--threads", type=positive, default=1)
    arguments = parser.parse_args()
    try:
        for text in command(arguments):
            try:
                print(text, end="", flush=True)
            except OSError as error:
                sys.stdout = None  # Or Python would try again as it exits.
                raise OSError(f"cannot write the standard output: {error}") from error
    except (OSError, ValueError) as error:
        parser.exit(1, f"{parser.prog}: {error}\n")
    except KeyError as error:
        parser.exit(1, f"{parser.prog}: {arguments.model}: model.safetensors lacks {error}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prompt")
    parser.add_argument("--weights", choices=FORMATS, default="q8_0")
    parser.add_argument("--max-tokens", type=positive, default=256, help="of the answer")
    run(parser, answer)


if __name__ == "__main__":
    main()
