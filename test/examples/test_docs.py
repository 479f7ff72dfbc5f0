"""The manual's code: its Python runs, and the C of its first page is that of the examples."""

import re
from pathlib import Path

import numpy as np
import pytest
from files import wav

ROOT = Path(__file__).parents[2]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


PAGES = [page for page in sorted(ROOT.glob("docs/*.md")) if blocks(page, "python")]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_python_runs(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    names = {}
    exec("\n".join(blocks(page, "python")), names)
    assert "quern" in names


def test_c_comes_from_the_examples():
    examples = "".join("".join(path.read_text().split()) for path in ROOT.glob("examples/*.c"))
    code = blocks(ROOT / "docs/using.md", "c")
    assert code
    assert [block for block in code if "".join(block.split()) not in examples] == []


def test_threads(example):
    assert example("threads") == "20 40 20\n"


def test_stream(example, samples):
    assert example("stream", samples / "speech.wav") == f"{1 + (113600 - 400) // 160} frames\n"


def test_a_stream_goes_on_after_30_seconds(example, tmp_path):
    (tmp_path / "in.wav").write_bytes(wav(np.zeros(640000, np.int16)))
    assert example("stream", tmp_path / "in.wav") == f"{1 + (640000 - 400) // 160} frames\n"
