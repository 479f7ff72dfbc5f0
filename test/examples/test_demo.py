import re

import numpy as np
import pytest
import soundfile
from files import Plot, relief
from PIL import Image

import quern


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

    expected = relief(Image.open(samples / "cat.png"))
    assert np.abs(np.asarray(Image.open(tmp_path / "relief.png")) - expected).max() < 0.51


@pytest.mark.parametrize(("name", "rate", "channels"), [("a.wav", 16000, 1), ("a.flac", 44100, 2)])
def test_a_tone_is_drawn_at_its_frequency(demo, tmp_path, name, rate, channels):
    tone = 0.5 * np.sin(2 * np.pi * 2000 * np.arange(rate // 2) / rate)
    soundfile.write(tmp_path / name, np.tile(tone[:, None], channels), rate)
    Image.new("L", (1, 1)).save(tmp_path / "dot.jpg")
    demo(tmp_path / name, tmp_path / "dot.jpg")

    def brightest_row_from_below(name):
        return Plot(tmp_path / name).pixels[::-1].sum(axis=(1, 2)).argmax()

    assert brightest_row_from_below("spectrogram.png") == 2000 * 512 // 16000
    # 2 kHz is 25.08 of 45.25 Slaney mels, so nearest to band 44. A band is two pixels high.
    assert brightest_row_from_below("log-mel.png") // 2 == 44


def test_the_ticks_are_at_round_times_and_frequencies(demo, tmp_path):
    demo()
    spectrogram, log_mel = Plot(tmp_path / "spectrogram.png"), Plot(tmp_path / "log-mel.png")
    # A pixel is 8 ms by 31.25 Hz, or 5 ms by half a band.
    assert list(spectrogram.time_ticks * 0.008) == pytest.approx(range(8))
    assert list(spectrogram.frequency_ticks * 31.25) == list(range(0, 8001, 1000))
    assert list(log_mel.time_ticks * 0.005) == pytest.approx(np.arange(0, 7.1, 0.5))
    assert list(log_mel.frequency_ticks / 2) == [0, 20, 40, 60]


def test_a_name_in_the_caption_stays_text(demo, speech, tmp_path):
    def caption(name):
        soundfile.write(tmp_path / name, speech[:800], 16000)
        demo(tmp_path / name)
        return Plot(tmp_path / "spectrogram.png").caption

    assert caption("%s%n%d.wav").sum() > caption("snd.wav").sum()
    np.testing.assert_array_equal(caption("a\né.wav"), caption("a???.wav"))
    assert not caption("W" * 250 + ".wav")[:, -4:].any()


def test_bad_files_are_named(demo, samples, tmp_path):
    assert "missing.wav" in demo(audio=tmp_path / "missing.wav", fails=True)
    assert "cat.png" in demo(audio=samples / "cat.png", fails=True)
    assert "speech.wav" in demo(image=samples / "speech.wav", fails=True)
    soundfile.write(tmp_path / "click.wav", np.ones(100), 16000)
    assert "under 32 ms" in demo(audio=tmp_path / "click.wav", fails=True)
    assert "No such file" in demo(folder=tmp_path / "missing", fails=True)
