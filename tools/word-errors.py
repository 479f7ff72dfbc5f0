"""Counts the word errors of examples/whisper with each type of weights, as a table for its page.

`tools/dev word-errors` unpacks Debian's packages of recorded speech, and calls this. Each set of
recordings is joined into one clip, so a long one tries the joins of the windows too.
"""

import argparse
import gzip
import re
import tempfile
from pathlib import Path

import numpy as np
import soundfile
from transformers.models.whisper.english_normalizer import EnglishTextNormalizer

import transcriber
from hub_model import download, read_json

# The text of each file.
Recordings = dict[Path, str]
# Shorter prompts are mostly fragments.
LEAST_PROMPT_WORDS = 25


def find_audiobook(root: Path) -> Recordings:
    folder = root / "usr/share/pocketsphinx/test/data/librivox"
    lines = re.findall(r"<s>(.*)</s> \((.*)\)", (folder / "transcription").read_text())
    return {folder / f"{name}.wav": text for text, name in lines}


def find_prompts(root: Path) -> Recordings:
    folder = root / "usr/share/asterisk/sounds/en_US_f_Allison"
    script = root / "usr/share/doc/asterisk-core-sounds-en/core-sounds-en.txt.gz"
    lines = re.findall(r"^([\w-]+): (.*)", gzip.decompress(script.read_bytes()).decode(), re.M)
    return {
        folder / f"{name}.wav": text
        for name, text in lines
        if len(text.split()) >= LEAST_PROMPT_WORDS
    }


def join(recordings: Recordings, path: Path) -> float:
    """Writes them as one file, and gives its seconds."""
    clips, rates = zip(*(soundfile.read(file, dtype="int16") for file in recordings), strict=True)
    soundfile.write(path, np.concatenate(clips), rates[0])
    return float(sum(map(len, clips)) / rates[0])


def count_errors(heard: list[str], said: list[str]) -> int:
    """The fewest words to replace, add or remove."""
    costs = list(range(len(said) + 1))
    for word in heard:
        above, costs = costs, [costs[0] + 1]
        for i, other in enumerate(said):
            costs.append(min(above[i] + (word != other), above[i + 1] + 1, costs[i] + 1))
    return costs[-1]


def score(model: Path, audio: Path, text: str) -> list[str]:
    normalize = EnglishTextNormalizer(read_json(model, "normalizer"))
    said = normalize(text).split()
    heard = {
        weights: normalize(transcriber.run(model, weights, audio=audio).text).split()
        for weights in ("f32", "f16", "int8")
    }
    errors = [count_errors(words, said) for words in heard.values()]
    return [
        str(len(said)),
        *(f"{count} ({count / len(said):.1%})" for count in errors),
        *(str(count_errors(heard[weights], heard["f32"])) for weights in ("f16", "int8")),
    ]


def main() -> None:
    parser = argparse.ArgumentParser("tools/dev word-errors", description=__doc__)
    parser.add_argument("root", type=Path, help=argparse.SUPPRESS)
    models = ["openai/whisper-tiny", "openai/whisper-base"]
    parser.add_argument("models", nargs="*", default=models, help="names on Hugging Face")
    arguments = parser.parse_args()

    print("| Model | Speech | Words | f32 | f16 | int8 | f16 from f32 | int8 from f32 |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    sets = {"Audiobook": find_audiobook(arguments.root), "Prompts": find_prompts(arguments.root)}
    for name in arguments.models:
        folder = download(name)
        for title, recordings in sets.items():
            with tempfile.NamedTemporaryFile(suffix=".wav") as file:
                seconds = join(recordings, Path(file.name))
                cells = score(folder, Path(file.name), " ".join(recordings.values()))
            print(f"| {name} | {title}, {seconds:.0f} s | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
