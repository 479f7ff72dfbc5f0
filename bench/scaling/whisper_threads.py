"""examples/whisper on two threads, beside one."""

import sys
from functools import partial
from pathlib import Path

import transcriber
from compare import is_chosen, report

sys.path.append(str(Path(__file__).parents[1] / "peers"))

from hub_model import download


def main() -> None:
    for name in "whisper-tiny", "whisper-base":
        for weights in "f32", "int8":
            work = f"{name} in {weights}, 7.1 s of speech, on two threads"
            if is_chosen(work):
                run = partial(transcriber.run, download(f"openai/{name}"), weights)
                two, one = transcriber.time_in_turns([partial(run, 2), partial(run, 1)])
                report(work, "One thread", two, one, 1.7)


if __name__ == "__main__":
    main()
