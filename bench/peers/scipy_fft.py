"""FFTs of awkward sizes, and Whisper's whole log-mel, beside SciPy's transforms."""

from functools import partial

import numpy as np
import scipy.fft

import quern
from compare import is_chosen, report, require_same, time_in_turns

PEER = f"SciPy {scipy.__version__}"
# Factors of 7, 11 and 13, then larger ones, and then primes.
SIZES = [441, 882, 1323, 1001, 2205, 551, 1102, 2018, 97, 257, 401, 1009, 4099, 65537]


def compare(kind: str, size: int, count: int) -> None:
    work = f"{kind} FFT of {size}, {'one frame' if count == 1 else f'{count} frames'}"
    if not is_chosen(work):
        return
    pairs = np.random.default_rng(size).standard_normal((count, 2 * size), np.float32)
    if kind == "Real":
        frames = pairs[:, :size].copy()
        calls = [partial(quern.rfft, frames), partial(scipy.fft.rfft, frames)]
    else:
        frames = pairs.view(np.complex64)
        calls = [partial(quern.fft, frames), partial(scipy.fft.fft, frames)]
    require_same(calls[0](), calls[1](), 5e-6)
    ours, theirs = time_in_turns(calls, 9)
    report(work, PEER, ours, theirs, 1)


def compare_whisper() -> None:
    """The two sides differ by design: Quern does everything, and SciPy only the transforms."""
    audio = np.random.default_rng(0).standard_normal(480000, np.float32)
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(audio, 200), 400)[::160][:3000].copy()
    ours, theirs = time_in_turns(
        [partial(quern.whisper_log_mel, audio), partial(scipy.fft.rfft, frames)]
    )
    report("Whisper's log-mel of 30 s", f"{PEER}, the 3000 transforms alone", ours, theirs, 3)


def main() -> None:
    for size in SIZES:
        for count in (1, 200 if size < 10000 else 8):
            compare("Real", size, count)
    for size in (512, 882, 1009):
        for count in (1, 200):
            compare("Complex", size, count)
    if is_chosen("Whisper"):
        compare_whisper()


if __name__ == "__main__":
    main()
