"""examples/resnet18.py with the real weights, which it downloads, and the C residual block."""

import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import hf_hub_download
from PIL import Image

ROOT = Path(__file__).parents[2]
sys.path += [str(ROOT / "examples"), str(ROOT / "bench/peers")]

import resnet18  # noqa: E402

import onnx_resnet18  # noqa: E402


def test_logits_match_onnx_runtime(samples):
    weights = resnet18.load_weights(resnet18.MODEL)
    x = resnet18.load_photo(samples / "cat.png")
    network = resnet18.ResNet18(weights)
    logits = network(x)
    assert np.abs(logits - onnx_resnet18.runner(weights, x)()).max() < 1e-3
    np.testing.assert_array_equal(network(x, threads=3), logits)


def test_a_model_in_a_folder_sees_a_cat(samples, tmp_path, monkeypatch, capsys):
    shutil.copy(hf_hub_download(resnet18.MODEL, "model.safetensors"), tmp_path)
    monkeypatch.setattr(sys, "argv", ["resnet18.py", f"{samples}/cat.png", f"--model={tmp_path}"])
    resnet18.main()
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) == 5
    assert [line.split("%  ")[1] for line in lines[:2]] == ["Egyptian cat", "tabby"]


def test_a_photo_is_the_same_however_it_was_saved(samples, tmp_path):
    def load(image, **options):
        image.save(tmp_path / "photo.png", **options)
        return resnet18.load_photo(tmp_path / "photo.png")

    photo = Image.open(samples / "cat.png")
    turned = Image.Exif()
    turned[0x0112] = 6
    np.testing.assert_array_equal(load(photo.rotate(90, expand=True), exif=turned), load(photo))
    np.testing.assert_array_equal(load(photo.convert("RGBA")), load(photo))
    grey = photo.convert("L")
    sixteen_bits = Image.fromarray(np.asarray(grey) * np.uint16(257))
    np.testing.assert_array_equal(load(sixteen_bits), load(grey))


def test_a_missing_photo_is_named(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["resnet18.py", "absent.jpg"])
    with pytest.raises(SystemExit, match="1"):
        resnet18.main()
    assert "absent.jpg" in capsys.readouterr().err


def test_residual_block(example):
    assert example("residual-block") == f"{1 + 25 / 81:.3f} 2.000\n"
