"""Each output of each C example, on a full disk."""

from pathlib import Path

import pytest

FULL = "/dev/full"
PROGRAMS = sorted(path.stem for path in Path(__file__).parents[2].glob("examples/*.c"))


@pytest.fixture
def arguments(samples, tmp_path):
    clip = samples / "speech.wav"
    return {
        "demo": [clip, samples / "cat.png", tmp_path],
        "features": [clip, tmp_path / "out.npy", tmp_path / "out.png"],
        "microphone": [tmp_path / "out.npy"],
        "stream": [clip],
    }


@pytest.mark.parametrize("program", PROGRAMS)
def test_the_standard_output(example, arguments, samples, program):
    with open(FULL, "w") as full, open(samples / "speech.wav", "rb") as sound:
        message = example(
            program, *arguments.get(program, []), stdin=sound, stdout=full, fails=True
        )
    assert message == "cannot write the standard output: No space left on device\n"


@pytest.mark.parametrize(
    ("program", "name"),
    [
        ("features", "out.npy"),
        ("features", "out.png"),
        ("demo", "spectrogram.png"),
        ("demo", "log-mel.png"),
        ("demo", "relief.png"),
    ],
)
def test_a_file(example, arguments, tmp_path, program, name):
    (tmp_path / name).symlink_to(FULL)
    message = example(program, *arguments[program], fails=True)
    assert message == f"cannot write {tmp_path / name}: No space left on device\n"


def test_a_file_so_small_that_only_closing_it_fails(example, samples, tmp_path):
    (tmp_path / "dot.pgm").write_bytes(b"P5 1 1 255\n\x80")
    (tmp_path / "relief.png").symlink_to(FULL)
    message = example("demo", samples / "speech.wav", tmp_path / "dot.pgm", tmp_path, fails=True)
    assert "relief.png: No space left" in message
