"""The FFT, the STFT and log-mel features against the packages that models were trained with.

Parity was established with NumPy 2.4.6, librosa 0.11.0, transformers 5.27.1 and
kaldi-native-fbank 1.23.0. The slow imports wait for the tests that need them.
"""

import sys
from types import SimpleNamespace

import kaldi_native_fbank
import numpy as np
import pytest
from signals import NOISE, SPEECH, assert_near_peak, floats, streamed

import quern

SIGNALS = {"speech": SPEECH, "silence": np.zeros(8000, np.int16), "clipped noise": NOISE}


def signals(*shortest):
    named = {**SIGNALS, **{f"{n} samples": NOISE[:n] for n in shortest}}
    return pytest.mark.parametrize("samples", named.values(), ids=named)


@pytest.fixture(scope="module")
def librosa():
    """librosa with its few loops left as Python, which numba would take a minute to compile."""

    def uncompiled(*arguments, **options):
        return arguments[0] if arguments and callable(arguments[0]) else uncompiled

    numba = SimpleNamespace(
        **dict.fromkeys(["jit", "stencil", "vectorize", "guvectorize"], uncompiled)
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "numba", numba)
        import librosa

        yield librosa


@pytest.fixture(scope="module")
def whisper_extractor():
    from transformers import WhisperFeatureExtractor

    return WhisperFeatureExtractor


@signals()
@pytest.mark.parametrize("size", [2, 6, 30, 256, 400, 480, 512, 1024, 2250, 8000])
def test_fft_matches_numpy_in_double(samples, size):
    frames = floats(samples[: len(samples) // size * size]).reshape(-1, size)
    for x in (frames, frames[len(frames) // 2]):
        assert_near_peak(quern.rfft(x), np.fft.rfft(x.astype(np.float64)), 1e-6)
        spectra = np.fft.rfft(x).astype(np.complex64)
        assert_near_peak(quern.irfft(spectra), np.fft.irfft(spectra.astype(np.complex128)), 1e-6)


@signals(0, 1, 4, 200, 201)
@pytest.mark.parametrize("n_mels", [80, 128])
def test_whisper_matches_transformers(whisper_extractor, samples, n_mels):
    extract = whisper_extractor(feature_size=n_mels)
    expected = extract(floats(samples), sampling_rate=16000).input_features[0]
    for audio in (samples, floats(samples)):
        np.testing.assert_allclose(quern.whisper_log_mel(audio, n_mels), expected, 0, 1e-4)
    stream = quern.LogMel("whisper", mel_count=n_mels)
    features = quern.clamp_whisper_log_mel(streamed(stream, samples, [1, 159, 160, 3001], axis=1))
    np.testing.assert_allclose(features, expected, 0, 1e-4)


@signals(201, 319, 320)
def test_unpadded_whisper_matches_transformers(whisper_extractor, samples):
    audio = floats(samples)
    expected = whisper_extractor()(audio, sampling_rate=16000, padding="longest").input_features[0]
    np.testing.assert_allclose(quern.whisper_log_mel(audio, pad=False), expected, 0, 1e-4)


def test_whisper_cuts_and_clamps_each_clip_of_a_batch(whisper_extractor):
    long = np.tile(floats(SPEECH), 5)
    clips = np.stack([long, long / 100])
    expected = whisper_extractor()(clips, sampling_rate=16000).input_features
    np.testing.assert_allclose(quern.whisper_log_mel(clips), expected, 0, 1e-4)


def kaldi(audio, num_mel_bins=80, snip_edges=True, sample_rate=16000, high_freq=0):
    options = kaldi_native_fbank.FbankOptions()
    options.frame_opts.dither = 0
    options.frame_opts.samp_freq = sample_rate
    options.frame_opts.snip_edges = snip_edges
    options.mel_opts.num_bins = num_mel_bins
    options.mel_opts.high_freq = high_freq
    fbank = kaldi_native_fbank.OnlineFbank(options)
    fbank.accept_waveform(sample_rate, audio.tolist())
    fbank.input_finished()
    frames = [fbank.get_frame(i) for i in range(fbank.num_frames_ready)]
    return np.float32(frames).reshape(-1, num_mel_bins)


@signals(0, 1, 79, 80, 399, 400, 560)
@pytest.mark.parametrize("snip_edges", [True, False])
def test_fbank_matches_kaldi(samples, snip_edges):
    for audio in (samples, floats(samples)):
        expected = kaldi(audio, snip_edges=snip_edges)
        np.testing.assert_allclose(quern.kaldi_fbank(audio, 80, snip_edges), expected, 0, 2e-3)


@pytest.mark.parametrize(("rate", "bins"), [(8000, 23), (16000, 40), (22050, 40), (44100, 80)])
def test_fbank_matches_kaldi_at_other_rates(rate, bins):
    expected = kaldi(SPEECH, bins, sample_rate=rate)
    np.testing.assert_allclose(quern.kaldi_fbank(SPEECH, bins, sample_rate=rate), expected, 0, 2e-3)


def test_streamed_fbank_matches_kaldi_with_the_options_of_sherpa_onnx():
    stream = quern.LogMel("kaldi", framing="kaldi_keep_edges", max_frequency=-400)
    expected = kaldi(floats(SPEECH), snip_edges=False, high_freq=-400)
    np.testing.assert_allclose(streamed(stream, floats(SPEECH), [1, 160, 4000]), expected, 0, 2e-3)


@pytest.mark.filterwarnings("ignore:n_fft=2048 is too large")
@signals(1, 511, 512, 2048)
def test_defaults_match_librosa(librosa, samples):
    audio = floats(samples)
    spectra = librosa.stft(audio)
    assert_near_peak(quern.Stft()(audio), spectra.T, 1e-5)
    restored = librosa.istft(spectra, length=len(audio))
    assert_near_peak(quern.Istft()(spectra.T, len(audio)), restored, 1e-5)
    assert quern.Istft()(spectra.T).shape == librosa.istft(spectra).shape
    assert_near_peak(quern.LogMel("librosa")(audio), librosa.feature.melspectrogram(y=audio), 1e-5)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({"pad_mode": "reflect"}, {"pad_mode": "reflect"}),
        ({"pad_mode": "symmetric", "hop": 77}, {"pad_mode": "symmetric", "hop_length": 77}),
        ({"pad_mode": "edge", "window_length": 301}, {"pad_mode": "edge", "win_length": 301}),
        ({"framing": "uncentered", "window": "hamming"}, {"center": False, "window": "hamming"}),
        ({"window": "rectangular"}, {"window": "boxcar"}),
        ({"window": np.kaiser(400, 5)}, {"window": np.kaiser(400, 5), "win_length": 400}),
    ],
)
def test_stft_options_match_librosa(librosa, ours, theirs):
    audio = floats(SPEECH[20000:30000])
    spectra = librosa.stft(audio, n_fft=480, **theirs)
    assert_near_peak(quern.Stft(480, **ours)(audio), spectra.T, 1e-5)
    for spectrum, power in (("magnitude", 1), ("power", 2)):
        stft = quern.Stft(480, spectrum=spectrum, **ours)
        assert_near_peak(stft(audio), np.abs(spectra.T) ** power, 1e-5)
    ours, theirs = ({k: v for k, v in o.items() if k != "pad_mode"} for o in (ours, theirs))
    restored = librosa.istft(spectra, n_fft=480, **theirs)
    assert_near_peak(quern.Istft(480, **ours)(spectra.T), restored, 1e-5)


def test_mel_options_match_librosa(librosa):
    audio = floats(SPEECH)
    magnitudes = librosa.feature.melspectrogram(
        y=audio,
        sr=16000,
        n_fft=512,
        hop_length=128,
        n_mels=40,
        fmin=50,
        fmax=7000,
        htk=True,
        norm=None,
        power=1,
    )
    log_mel = quern.LogMel(
        sample_rate=16000,
        fft_size=512,
        hop=128,
        mel_count=40,
        min_frequency=50,
        max_frequency=7000,
        mel_scale="htk",
        mel_norm="peak",
        spectrum="magnitude",
        logarithm="decibels",
        log_floor=1e-5,
    )
    expected = librosa.amplitude_to_db(magnitudes, top_db=50)
    np.testing.assert_allclose(quern.clamp_log_mel(log_mel(audio), 50), expected, 0, 1e-3)
