"""examples/smollm2.py with the real weights, which it downloads."""

import sys
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
sys.path += [str(ROOT / "examples"), str(ROOT / "bench/peers")]

import hub_model  # noqa: E402
import language_model  # noqa: E402
import onnx_llama  # noqa: E402
import smollm2  # noqa: E402
import smollm2_perplexity  # noqa: E402

SENTENCES = smollm2_perplexity.SAMPLE.read_text("utf-8").split(". ")


@pytest.fixture(scope="module")
def folder():
    return hub_model.download(smollm2.MODEL)


def run(program, monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", ["example.py", *map(str, arguments)])
    program.main()


def test_logits_match_onnx_runtime(folder, monkeypatch):
    tokens = language_model.load_tokenizer(folder).encode(". ".join(SENTENCES[:2])).ids[:40]
    config = hub_model.read_json(folder, "config")
    expected = onnx_llama.logits(config, hub_model.read_weights(folder), tokens)
    parts = language_model.load_config(folder), language_model.load_weights(folder)
    model = language_model.LanguageModel(*parts, "f32", len(tokens))
    logits = model.all_logits(tokens)
    assert np.abs(logits - expected).max() < 1e-3

    # A prompt in pieces, and then a token at a time.
    monkeypatch.setattr(language_model, "PIECE_LENGTH", 16)
    model.length = 0
    steps = [model(tokens[:37]), *(model([token]) for token in tokens[37:])]
    assert np.abs(steps - expected[36:]).max() < 1e-3
    model.length, model.threads = 39, 3
    np.testing.assert_array_equal(model(tokens[39:]), steps[-1])
    with pytest.raises(ValueError, match="room"):
        model([0])


def test_an_answer(folder, monkeypatch, capsys):
    prompt = "What is the capital of France?"
    run(smollm2, monkeypatch, prompt, "--weights=q4_0", "--max-tokens=7", f"--model={folder}")
    assert capsys.readouterr().out == "The capital of France is Paris.\n"


def test_perplexity(folder, tmp_path, monkeypatch, capsys):
    (tmp_path / "text").write_text(". ".join(SENTENCES[:3]), "utf-8-sig")
    monkeypatch.setattr(smollm2_perplexity, "WINDOW", 48)
    run(smollm2_perplexity, monkeypatch, tmp_path / "text", f"--model={folder}")
    rows = [line.split() for line in capsys.readouterr().out.splitlines()[2:]]
    f32, q8_0, q4_0 = (float(row[1]) for row in rows)
    assert 10 < f32 < 100 and abs(q8_0 / f32 - 1) < 0.05 and abs(q4_0 / f32 - 1) < 0.5


@pytest.mark.parametrize("damaged", ["config.json", "tokenizer.json", "model.safetensors"])
@pytest.mark.parametrize("content", [None, b"{", b"\2\0\0\0\0\0\0\0{}"])
def test_a_damaged_file_is_named(folder, tmp_path, monkeypatch, capsys, damaged, content):
    for path in folder.iterdir():
        if path.name != damaged:
            (tmp_path / path.name).symlink_to(path)
    if content:
        (tmp_path / damaged).write_bytes(content)
    with pytest.raises(SystemExit, match="1"):
        run(smollm2, monkeypatch, "Hello", f"--model={tmp_path}")
    output, complaint = capsys.readouterr()
    assert not output and damaged in complaint
