import struct

import numpy as np
import pytest
import soundfile
from PIL import Image
from scipy.signal import resample_poly

import quern


@pytest.fixture
def speech(samples):
    """Two seconds at 16 kHz, as int16."""
    return soundfile.read(samples / "speech.wav", frames=32000, dtype="int16")[0]


@pytest.fixture
def features(example, tmp_path):
    def run(audio, *preset):
        example("features", audio, tmp_path / "out.npy", tmp_path / "out.png", *preset)
        return np.load(tmp_path / "out.npy")

    return run


def wav(samples, rate=16000, format_size=16, before_data=b"", size=None):
    """Mono int16, with a `fmt ` chunk of 16, 18 or 40 bytes."""
    pcm_guid = bytes.fromhex("0100000000001000800000aa00389b71")
    extension = {16: b"", 18: bytes(2), 40: struct.pack("<HHI", 22, 16, 4) + pcm_guid}[format_size]
    tag = 0xFFFE if format_size == 40 else 1
    body = b"WAVEfmt " + struct.pack("<IHHIIHH", format_size, tag, 1, rate, 2 * rate, 2, 16)
    body += extension + before_data + b"data" + struct.pack("<I", size or samples.nbytes)
    body += samples.tobytes()
    return b"RIFF" + struct.pack("<I", size or len(body)) + body


def test_each_preset(features, speech, tmp_path):
    path = tmp_path / "in.wav"
    path.write_bytes(wav(speech))
    at_22050 = quern.resample(speech / np.float32(32768), 16000, 22050)
    for preset, expected, picture_size in [
        ([], quern.whisper_log_mel(speech), (402, 160)),
        (["whisper128"], quern.whisper_log_mel(speech, 128), (402, 256)),
        (["kaldi"], quern.kaldi_fbank(speech), (396, 160)),
        (["librosa"], quern.LogMel("librosa")(at_22050), (174, 256)),
    ]:
        np.testing.assert_array_equal(features(path, *preset), expected, strict=True)
        with Image.open(tmp_path / "out.png") as picture:
            assert picture.size == picture_size
            assert len(picture.getcolors(1 << 24)) > 100


@pytest.mark.parametrize(
    "header",
    [
        {"size": 0xFFFFFFFF},
        {"format_size": 18},
        {"format_size": 40},
        {"before_data": b"LIST" + struct.pack("<I4s4sI6s", 18, b"INFO", b"ISFT", 6, b"Quern")},
    ],
    ids=["sizes from a pipe", "fmt of 18", "fmt of 40", "LIST"],
)
def test_a_header_changes_nothing(features, speech, tmp_path, header):
    (tmp_path / "in.wav").write_bytes(wav(speech, **header))
    np.testing.assert_array_equal(features(tmp_path / "in.wav"), quern.whisper_log_mel(speech))


@pytest.mark.parametrize(
    ("name", "subtype", "gains"),
    [
        ("stereo.wav", "FLOAT", [1.5, 0.5]),
        ("six.wav", "PCM_16", [1] * 6),
        ("deep.wav", "PCM_24", [1]),
        ("packed.flac", "PCM_16", [1]),
    ],
)
def test_an_encoding_changes_nothing(features, speech, tmp_path, name, subtype, gains):
    soundfile.write(tmp_path / name, np.outer(speech / 32768, gains), 16000, subtype)
    np.testing.assert_array_equal(features(tmp_path / name), quern.whisper_log_mel(speech))


@pytest.mark.parametrize("rate", [8000, 44100, 48000])
def test_another_rate_is_resampled(features, speech, tmp_path, rate):
    audio = resample_poly(speech / 32768, rate, 16000)
    soundfile.write(tmp_path / "in.wav", audio, rate, "FLOAT")
    expected = quern.whisper_log_mel(resample_poly(audio, 16000, rate).astype(np.float32))
    np.testing.assert_allclose(features(tmp_path / "in.wav"), expected, 0, 1e-3)


@pytest.mark.parametrize(("length", "frames"), [(0, 3000), (4, 3000), (496000, 3100)])
def test_whisper_pads_a_clip_and_never_cuts_it(features, speech, tmp_path, length, frames):
    (tmp_path / "in.wav").write_bytes(wav(np.resize(speech, length)))
    values = features(tmp_path / "in.wav")
    assert values.shape == (80, frames)
    assert np.isfinite(values).all()


@pytest.mark.parametrize(
    ("content", "preset", "message"),
    [
        (wav(np.zeros(999, np.int16), rate=1000003), "whisper", "cannot resample from 1000003 Hz"),
        (wav(np.zeros(399, np.int16)), "kaldi", "shorter than one frame, which is 400 samples"),
        (wav(np.zeros(999, np.int16)), "mfcc", "there is no preset named mfcc"),
        (b"not audio", "whisper", "in.wav: "),
    ],
    ids=["rate", "short", "preset", "text"],
)
def test_a_refusal_says_why_and_writes_nothing(example, tmp_path, content, preset, message):
    path = tmp_path / "in.wav"
    path.write_bytes(content)
    outputs = tmp_path / "out.npy", tmp_path / "out.png"
    assert message in example("features", path, *outputs, preset, fails=True)
    assert list(tmp_path.iterdir()) == [path]
