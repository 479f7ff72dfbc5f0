"""Each release's examples, with its own headers, on today's library."""

import re

import kaldi_native_fbank
import numpy as np
import pytest
import soundfile
from PIL import Image
from scipy import ndimage
from scipy.signal import resample_poly

import quern


@pytest.fixture
def data(tree):
    return tree / "examples/data"


@pytest.fixture
def speech(data):
    return soundfile.read(data / "speech.wav", dtype="float32")[0]


@pytest.fixture
def features(example, data, tmp_path):
    def run(preset):
        example("features", data / "speech.wav", "out.npy", "out.png", preset)
        return np.load(tmp_path / "out.npy")

    return run


def test_every_example_has_a_test(tree):
    programs = [*tree.glob("examples/*.c"), *tree.glob("examples/*.py")]
    assert programs
    assert [p.name for p in programs if f"test_{p.stem.replace('-', '_')}" not in globals()] == []


def test_tanh(example):
    assert example("tanh") == f"-0.7616 0.4621 1.0000 by {quern.info()['kernels']['f32_vtanh']}\n"


def test_gemm(example):
    assert example("gemm") == f"58 64\n139 154\nby {quern.info()['kernels']['f32_gemm']}\n"


def test_threads(example):
    assert example("threads") == "20 40 20\n"


def test_residual_block(example):
    assert example("residual-block") == f"{1 + 25 / 81:.3f} 2.000\n"


def test_stream(example, data, speech):
    assert example("stream", data / "speech.wav") == f"{1 + (len(speech) - 400) // 160} frames\n"


@pytest.mark.parametrize(("preset", "mels"), [("whisper", 80), ("whisper128", 128)])
def test_features(features, speech, preset, mels):
    from transformers import WhisperFeatureExtractor

    extract = WhisperFeatureExtractor(feature_size=mels)
    expected = extract(speech, sampling_rate=16000).input_features[0]
    np.testing.assert_allclose(features(preset), expected, 0, 1e-4)


def test_features_as_kaldi(features, speech):
    options = kaldi_native_fbank.FbankOptions()
    options.frame_opts.dither = 0
    options.mel_opts.num_bins = 80
    fbank = kaldi_native_fbank.OnlineFbank(options)
    fbank.accept_waveform(16000, (speech * 32768).tolist())
    expected = [fbank.get_frame(i) for i in range(fbank.num_frames_ready)]
    np.testing.assert_allclose(features("kaldi"), expected, 0, 2e-3)


def test_features_as_librosa(features, speech):
    import librosa

    expected = librosa.feature.melspectrogram(y=resample_poly(speech, 22050, 16000))
    np.testing.assert_allclose(features("librosa"), expected, 0, 1e-5 * expected.max())


def test_demo(example, data, tmp_path):
    def picture(path):
        return np.asarray(Image.open(path), float)

    tone = 0.5 * np.sin(2 * np.pi * 2000 * np.arange(22050) / 44100)
    soundfile.write(tmp_path / "tone.wav", tone, 44100)
    report = example("demo", "tone.wav", data / "cat.png", ".")
    variants = set(re.findall(r"quern_\w+", report))
    assert len(variants) == 8
    assert variants <= set(quern.info()["kernels"].values())

    def brightest_row_from_below(name):
        return picture(tmp_path / name)[::-1].sum(axis=(1, 2)).argmax()

    assert brightest_row_from_below("spectrogram.png") == 2000 * 512 // 16000
    # 2 kHz is 25.08 of 45.25 Slaney mels, so nearest to band 44. A band is two pixels high.
    assert brightest_row_from_below("log-mel.png") // 2 == 44

    blurred = picture(data / "cat.png") * 2 / 255 - 1
    for axis in (0, 1):
        blurred = ndimage.correlate1d(blurred, np.array([1, 4, 6, 4, 1]) / 16, axis, mode="mirror")
    mask = np.array([[-2, -1, 0], [-1, 0, 1], [0, 1, 2]]) / 4
    slope = ndimage.correlate(blurred.sum(axis=2), mask, mode="constant")
    relief = np.tanh(blurred + slope[..., None]) * 127.5 + 127.5
    assert np.abs(picture(tmp_path / "relief.png") - relief).max() < 0.51


def test_resnet18(python):
    result = python("examples/resnet18.py", "examples/data/cat.png")
    assert result.returncode == 0, result.stderr
    labels = [line.split("%  ")[1] for line in result.stdout.splitlines()]
    assert labels[:2] == ["Egyptian cat", "tabby"]
