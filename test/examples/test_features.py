import numpy as np
import pytest
import soundfile
from files import Plot, wav
from scipy.signal import resample_poly

import quern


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
        plot = Plot(tmp_path / "out.png").pixels
        assert plot.shape[1::-1] == picture_size
        assert len(np.unique(plot.reshape(-1, 3), axis=0)) > 100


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
