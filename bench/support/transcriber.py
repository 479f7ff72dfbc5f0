"""Runs examples/whisper, as Bazel has built it."""

import re
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
PROGRAM = ROOT / "bazel-bin/examples/whisper/transcribe"
SPEECH = ROOT / "examples/data/speech.wav"


@dataclass
class Transcript:
    text: str
    # From the samples to the words. Loading is left out.
    seconds: float

    @property
    def words(self) -> list[str]:
        return re.findall(r"\w+", self.text.lower())


def command(model: Path, weights: str, threads: int = 1, audio: Path = SPEECH) -> list[str]:
    options = [f"--model={model}", f"--weights={weights}", f"--threads={threads}", "--language=en"]
    return [str(PROGRAM), *options, str(audio)]


def run(model: Path, weights: str, threads: int = 1, audio: Path = SPEECH) -> Transcript:
    result = subprocess.run(
        command(model, weights, threads, audio), capture_output=True, encoding="utf-8"
    )
    if result.returncode != 0:
        raise RuntimeError(result.stderr)
    return Transcript(result.stdout, float(result.stderr.split()[-2]))


def time_in_turns(calls: Sequence[Callable[[], Transcript]], turns: int = 2) -> list[float]:
    """The least seconds of each call, so a first one may warm up. All must hear the same words."""
    results = [[call() for call in calls] for _ in range(turns)]
    if len({tuple(result.words) for turn in results for result in turn}) != 1:
        raise ValueError(f"The words differ: {results}")
    return [min(r.seconds for r in column) for column in zip(*results, strict=True)]
