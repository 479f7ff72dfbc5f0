"""examples/mobilenetv2.py with the real weights, which it downloads."""

import sys

import numpy as np
import pytest
from safetensors.numpy import save_file

import litert_mobilenetv2
import mobile_networks
import mobilenetv2
import quern
from classifier import load_weights
from litert_model import LiteRT
from mobilenetv2_quantizer import quantize


@pytest.fixture(scope="module")
def weights():
    return load_weights(mobilenetv2.MODEL)


@pytest.fixture(scope="module")
def quantized(weights):
    return quantize(weights)


def test_every_layer_has_litert_s_bits(quantized, samples):
    cat = mobilenetv2.load_photo(samples / "cat.png")
    x = np.stack([cat, np.random.default_rng(0).integers(-128, 128, cat.shape, np.int8)])
    model, outputs = litert_mobilenetv2.build(quantized, x)
    litert = LiteRT(model, outputs)
    network = mobilenetv2.MobileNetV2(quantized)
    ours = list(network.layer_outputs(x))
    # The convolutions, the shortcuts, the pooling and the classifier.
    assert len(ours) == len(outputs) == 52 + 10 + 1 + 1
    for index, y in enumerate(ours):
        np.testing.assert_array_equal(y, litert.output(index), f"layer {index}", strict=True)
    np.testing.assert_array_equal(network(x, threads=3), ours[-1])


def test_the_logits_are_near_those_in_f32(weights, quantized, samples):
    photo = mobile_networks.load_photo(samples / "cat.png")
    expected = mobile_networks.MobileNetwork(weights)(photo)
    logits = mobilenetv2.MobileNetV2(quantized)(mobilenetv2.load_photo(samples / "cat.png"))
    error = quern.dequantize(logits, *quantized.classifier.output) - expected
    assert np.sqrt(np.mean(error**2)) < 0.15
    assert logits.argmax() == expected.argmax()


def run(monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", ["mobilenetv2.py", *map(str, arguments)])
    mobilenetv2.main()


def test_a_model_in_a_folder_sees_a_cat(weights, samples, tmp_path, monkeypatch, capsys):
    save_file(weights, tmp_path / "model.safetensors")
    run(monkeypatch, samples / "cat.png", "--model", tmp_path)
    shares, labels = zip(
        *(s.split("%  ") for s in capsys.readouterr().out.splitlines()), strict=True
    )
    assert labels[0] == "Egyptian cat" and set(labels[1:3]) == {"tiger cat", "tabby"}
    assert len(labels) == 5 and 60 < sum(map(float, shares)) <= 100


def test_another_model_is_named(samples, tmp_path, monkeypatch, capsys):
    save_file({"other": np.ones(4)}, tmp_path / "model.safetensors")
    with pytest.raises(SystemExit, match="1"):
        run(monkeypatch, samples / "cat.png", "--model", tmp_path)
    assert f"{tmp_path} is not timm's MobileNetV2" in capsys.readouterr().err
