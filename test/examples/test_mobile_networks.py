"""examples/mobile_networks.py with the real weights, which it downloads."""

import sys

import numpy as np
import pytest
from safetensors.numpy import save_file

import mobile_networks
import onnx_mobile_networks
from classifier import load_weights
from mobile_architectures import ARCHITECTURES, EFFICIENTNET_B0

each_architecture = pytest.mark.parametrize("architecture", ARCHITECTURES, ids=lambda a: a.title)


@each_architecture
def test_logits_match_onnx_runtime(architecture, samples):
    weights = load_weights(architecture.model)
    x = mobile_networks.load_photo(samples / "cat.png")
    network = mobile_networks.MobileNetwork(weights)
    logits = network(x)
    assert np.abs(logits - onnx_mobile_networks.runner(weights, x)()).max() < 1e-3
    np.testing.assert_array_equal(network(x, threads=3), logits)
    # Each image of a batch has its own squeeze-and-excite.
    np.testing.assert_allclose(network(np.stack([-x, x]))[1], logits, atol=1e-4)


def run(monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", ["mobile_networks.py", *map(str, arguments)])
    mobile_networks.main()


@each_architecture
def test_it_sees_a_cat(architecture, samples, monkeypatch, capsys):
    run(monkeypatch, samples / "cat.png", "--model", architecture.model)
    shares, labels = zip(
        *(line.split("%  ") for line in capsys.readouterr().out.splitlines()), strict=True
    )
    assert set(labels[:3]) == {"Egyptian cat", "tiger cat", "tabby"}
    assert len(labels) == 5 and 60 < sum(map(float, shares)) <= 100


def test_a_deeper_relative_is_refused(samples, tmp_path, monkeypatch, capsys):
    weights = load_weights(EFFICIENTNET_B0.model)
    weights["blocks.6.1.conv_dw.weight"] = weights["blocks.6.0.conv_dw.weight"].copy()
    save_file(weights, tmp_path / "model.safetensors")
    with pytest.raises(SystemExit, match="1"):
        run(monkeypatch, samples / "cat.png", "--model", tmp_path)
    assert f"{tmp_path} is not timm's MobileNetV2, MobileNetV3-small or" in capsys.readouterr().err
