"""The microfrontend and the resampler after an hour of audio, beside their first minute."""

import os
from functools import partial
from pathlib import Path

import numpy as np

import quern
from compare import report, time_in_turns
from quern.typing import Array
from samples import read_speech


def resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def compare_hour_with_minute(
    name: str,
    old: quern.MicroFrontend | quern.Resampler,
    young: quern.MicroFrontend | quern.Resampler,
    second: Array,
) -> None:
    """Times 10 ms pushes into a stream that is an hour old, and into one that is reset instead."""
    chunks = list(second.reshape(100, -1))

    def push(stream: quern.MicroFrontend | quern.Resampler, seconds: int) -> None:
        for _ in range(seconds):
            for chunk in chunks:
                stream.process(chunk)

    def first_minute() -> None:
        young.reset()
        push(young, 60)

    push(old, 60)
    before = resident_bytes()
    push(old, 59 * 60)
    growth = (resident_bytes() - before) // 1024
    late, early = time_in_turns([lambda: push(old, 60), first_minute])
    work = f"{name}, a minute streamed after an hour (memory grew by {growth} KiB)"
    report(work, "Its first minute", late, early)


def main() -> None:
    speech = read_speech()
    frontend = partial(quern.MicroFrontend, "microwakeword")
    compare_hour_with_minute("Microfrontend", frontend(), frontend(), speech[:16000])
    resampler = partial(quern.Resampler, 44100, 16000)
    second = quern.resample(speech[:16000] / np.float32(32768), 16000, 44100)
    compare_hour_with_minute("Resampling 44.1 to 16 kHz", resampler(), resampler(), second)


if __name__ == "__main__":
    main()
