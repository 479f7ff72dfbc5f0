"""examples/resnet18.py with the real weights, which it downloads, and the C residual block."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import hf_hub_download
from safetensors.numpy import save_file

ROOT = Path(__file__).parents[2]
sys.path += [str(ROOT / "examples"), str(ROOT / "bench/peers")]

import onnx_resnet18  # noqa: E402
import resnet18  # noqa: E402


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


def test_a_missing_photo_is_named(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["resnet18.py", "absent.jpg"])
    with pytest.raises(SystemExit, match="1"):
        resnet18.main()
    assert "absent.jpg" in capsys.readouterr().err


@pytest.mark.parametrize("cut", [0, 1])
def test_another_model_is_named(samples, tmp_path, monkeypatch, capsys, cut):
    path = tmp_path / "model.safetensors"
    save_file({"other": np.ones(4)}, path)
    path.write_bytes(path.read_bytes()[: -cut or None])
    monkeypatch.setattr(sys, "argv", ["resnet18.py", f"{samples}/cat.png", f"--model={tmp_path}"])
    with pytest.raises(SystemExit, match="1"):
        resnet18.main()
    assert f"{tmp_path} is not timm's ResNet-18" in capsys.readouterr().err


def test_a_failed_write_is_reported(samples):
    with open("/dev/full", "w") as full:
        command = [sys.executable, resnet18.__file__, samples / "cat.png"]
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 1
    assert result.stderr.endswith("standard output: [Errno 28] No space left on device\n")


def test_residual_block(example):
    assert example("residual-block") == f"{1 + 25 / 81:.3f} 2.000\n"
