import re

import numpy as np
import pytest
import soundfile
from PIL import Image
from scipy import ndimage

import quern


def picture(path):
    return np.asarray(Image.open(path), dtype=np.float64)


@pytest.fixture
def demo(example, samples, tmp_path):
    def run(audio=samples / "speech.wav", image=samples / "cat.png", folder=tmp_path, **options):
        return example("demo", audio, image, folder, **options)

    return run


def test_it_names_the_widest_variants_and_draws_the_relief(demo, samples, tmp_path):
    report, info = demo(), quern.info()
    assert f"CPU: {info['cpu']}, using {info['isa']}" in report
    timed = re.findall(r" (quern_\w+) +[\d.]+ +[\d.]+ +[\d.]+x$", report, re.MULTILINE)
    families = ["u32_vlog", "f32_gemm", "f32_rfft", "f32_convert", "f32_filter", "f32_winograd"]
    assert set(timed) == {info["kernels"][family] for family in [*families, "f32_vtanh"]}

    blurred = picture(samples / "cat.png") * 2 / 255 - 1
    for axis in (0, 1):
        blurred = ndimage.correlate1d(blurred, np.array([1, 4, 6, 4, 1]) / 16, axis, mode="mirror")
    mask = np.array([[-2, -1, 0], [-1, 0, 1], [0, 1, 2]]) / 4
    slope = ndimage.correlate(blurred.sum(axis=2), mask, mode="constant")
    expected = np.tanh(blurred + slope[..., None]) * 127.5 + 127.5
    assert np.abs(picture(tmp_path / "relief.png") - expected).max() < 0.51


@pytest.mark.parametrize(("name", "rate", "channels"), [("a.wav", 16000, 1), ("a.flac", 44100, 2)])
def test_a_tone_is_drawn_at_its_frequency(demo, tmp_path, name, rate, channels):
    tone = 0.5 * np.sin(2 * np.pi * 2000 * np.arange(rate // 2) / rate)
    soundfile.write(tmp_path / name, np.tile(tone[:, None], channels), rate)
    Image.new("L", (1, 1)).save(tmp_path / "dot.jpg")
    demo(tmp_path / name, tmp_path / "dot.jpg")

    def brightest_row_from_below(name):
        return picture(tmp_path / name)[::-1].sum(axis=(1, 2)).argmax()

    assert brightest_row_from_below("spectrogram.png") == 2000 * 512 // 16000
    # 2 kHz is 25.08 of 45.25 Slaney mels, so nearest to band 44. A band is two pixels high.
    assert brightest_row_from_below("log-mel.png") // 2 == 44


def test_bad_files_are_named(demo, samples, tmp_path):
    assert "missing.wav" in demo(audio=tmp_path / "missing.wav", fails=True)
    assert "cat.png" in demo(audio=samples / "cat.png", fails=True)
    assert "speech.wav" in demo(image=samples / "speech.wav", fails=True)
    soundfile.write(tmp_path / "click.wav", np.ones(100), 16000)
    assert "under 32 ms" in demo(audio=tmp_path / "click.wav", fails=True)
    assert "No such file" in demo(folder=tmp_path / "missing", fails=True)
