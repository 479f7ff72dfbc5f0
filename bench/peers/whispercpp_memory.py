"""The peak resident memory of examples/whisper beside whisper.cpp's, for whisper-tiny in 8 bits.

Ours is the whole process's. The peer's is what it adds to a Python that has already imported it.
"""

import multiprocessing
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile

import transcriber
import whispercpp_model
from compare import report_memory
from hub_model import download
from samples import read_speech

# A child's peak starts at its parent's, so the parent must be small.
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def our_peak(folder: Path, audio: Path) -> int:
    command = transcriber.command(folder, "int8", audio=audio)
    return 1024 * int(subprocess.check_output([sys.executable, "-S", "-c", LAUNCHER, *command]))


def read_status(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def their_peak(path: Path) -> int:
    before = read_status("VmRSS")
    whispercpp_model.transcribe(whispercpp_model.load(path), read_speech() / np.float32(32768))
    return read_status("VmHWM") - before


def main() -> None:
    folder = download("openai/whisper-tiny")
    ten_minutes = np.resize(read_speech(), 600 * 16000)
    with tempfile.TemporaryDirectory() as scratch:
        model, audio = Path(scratch, "model.bin"), Path(scratch, "long.wav")
        whispercpp_model.write(folder, model)
        with multiprocessing.get_context("spawn").Pool(1) as fresh_process:
            theirs = fresh_process.apply(their_peak, [model])
        soundfile.write(audio, ten_minutes, 16000)
        short, long = our_peak(folder, transcriber.SPEECH), our_peak(folder, audio)
    peer = "whisper.cpp in Q8_0, on 7.1 s"
    report_memory("whisper-tiny in int8, 7.1 s of speech", peer, short, theirs, 1)
    work = "whisper-tiny in int8, ten minutes of speech, less its samples in f32"
    report_memory(work, peer, long - 4 * len(ten_minutes), theirs, 1)


if __name__ == "__main__":
    main()
