"""The FFT, the STFT and log-mel features against the packages that models were trained with.

Parity was established with NumPy 2.4.6, librosa 0.11.0, transformers 5.27.1 and
kaldi-native-fbank 1.23.0. The slow imports wait for the tests that need them.
"""

import kaldi_native_fbank
import numpy as np
import pytest
from audio_sweeps import KALDI_OPTIONS, configured, kaldi_frames, signals, sweep
from signals import NOISE, SPEECH, assert_near_peak, floats, streamed

import quern


@pytest.fixture(scope="module")
def whisper_extractor():
    from transformers import WhisperFeatureExtractor

    return WhisperFeatureExtractor


SMALL_FACTORS = [1, 2, 6, 30, 256, 400, 441, 480, 512, 882, 1024, 2250, 8000]
LARGE_FACTORS = [22, 101, 551, 1009, 2018, 4016, 7919]


@signals()
@pytest.mark.parametrize("size", SMALL_FACTORS + LARGE_FACTORS)
def test_fft_matches_numpy_in_double(samples, size):
    bound = 1e-6 if size in SMALL_FACTORS else 3e-6
    frames = floats(samples[: len(samples) // size * size]).reshape(-1, size)
    for x in (frames, frames[len(frames) // 2]):
        assert_near_peak(quern.rfft(x), np.fft.rfft(np.float64(x)), bound)
        bins = np.fft.rfft(x)
        assert_near_peak(quern.irfft(bins, size), np.fft.irfft(np.complex128(bins), size), bound)
        z = x + 1j * x[..., ::-1]
        assert_near_peak(quern.fft(z), np.fft.fft(np.complex128(z)), bound)
        assert_near_peak(quern.ifft(z), np.fft.ifft(np.complex128(z)), bound)


def test_fft_of_a_long_prime_matches_numpy():
    x = np.resize(floats(SPEECH), 1000003)
    assert_near_peak(quern.rfft(x), np.fft.rfft(np.float64(x)), 3e-6)


@pytest.mark.parametrize("n", [1, 7, 30, 31, 64])
@pytest.mark.parametrize("name", ["rfft", "irfft", "fft", "ifft"])
def test_n_cuts_or_pads_as_in_numpy(name, n):
    x = floats(NOISE[:180]).reshape(3, 60)
    x = x[:, :30] if name == "rfft" else x.view(np.complex64)
    assert_near_peak(getattr(quern, name)(x, n), getattr(np.fft, name)(x, n), 3e-6)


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


# transformers' name for each option, and values for it.
WHISPER_OPTIONS = {
    "mel_count": ("feature_size", [2, 40, 128]),
    "sample_rate": ("sampling_rate", [8000, 11025, 22050, 48000]),
    "hop": ("hop_length", [100, 161, 320, 500]),
    "fft_size": ("n_fft", [256, 480, 882, 1024]),
    "clip_length": ("chunk_length", [1, 10]),
}


@pytest.mark.filterwarnings("ignore:At least one mel filter")
@sweep(WHISPER_OPTIONS, 4)
def test_each_option_of_whisper_matches_transformers(whisper_extractor, changes):
    extract = whisper_extractor(**{WHISPER_OPTIONS[name][0]: v for name, v in changes.items()})
    audio = floats(SPEECH)
    expected = extract(audio, sampling_rate=extract.sampling_rate).input_features[0]
    if "clip_length" in changes:
        changes = changes | {"clip_length": extract.n_samples}
    features = quern.clamp_whisper_log_mel(quern.LogMel("whisper", **changes)(audio))
    np.testing.assert_allclose(features, expected, 0, 1e-4)


def kaldi_options(**changes):
    changes = {"mel_count": 80, **changes}
    return configured(kaldi_native_fbank.FbankOptions(), KALDI_OPTIONS, changes)


def kaldi(audio, options):
    return kaldi_frames(kaldi_native_fbank.OnlineFbank, options, audio, options.mel_opts.num_bins)


@signals(0, 1, 79, 80, 399, 400, 560)
@pytest.mark.parametrize("snip_edges", [True, False])
def test_fbank_matches_kaldi(samples, snip_edges):
    framing = "kaldi_snip_edges" if snip_edges else "kaldi_keep_edges"
    for audio in (samples, floats(samples)):
        expected = kaldi(audio, kaldi_options(framing=framing))
        np.testing.assert_allclose(quern.kaldi_fbank(audio, 80, snip_edges), expected, 0, 2e-3)


@pytest.mark.parametrize(("rate", "bins"), [(8000, 23), (16000, 40), (22050, 40), (44100, 80)])
def test_fbank_matches_kaldi_at_other_rates(rate, bins):
    expected = kaldi(SPEECH, kaldi_options(mel_count=bins, sample_rate=rate))
    np.testing.assert_allclose(quern.kaldi_fbank(SPEECH, bins, sample_rate=rate), expected, 0, 2e-3)


def test_streamed_fbank_matches_kaldi_with_the_options_of_sherpa_onnx():
    stream = quern.LogMel("kaldi", framing="kaldi_keep_edges", max_frequency=-400)
    expected = kaldi(floats(SPEECH), kaldi_options(framing="kaldi_keep_edges", max_frequency=-400))
    np.testing.assert_allclose(streamed(stream, floats(SPEECH), [1, 160, 4000]), expected, 0, 2e-3)


def assert_matches_kaldi(ours, options):
    expected = kaldi(SPEECH[16000:32000], options)
    if options.use_log_fbank:
        np.testing.assert_allclose(ours(SPEECH[16000:32000]), expected, 0, 2e-3)
    else:
        np.testing.assert_allclose(ours(SPEECH[16000:32000]), expected, 2e-3)


@sweep(KALDI_OPTIONS, 60)
def test_each_option_of_fbank_matches_kaldi(changes):
    # Kaldi's own default. It refuses more filters than a short window has bins for.
    changes = {"mel_count": 23} | changes
    if changes.get("logarithm") == "none":
        # Kaldi has a floor only under its logarithm.
        changes = {name: value for name, value in changes.items() if name != "log_floor"}
    assert_matches_kaldi(quern.LogMel("kaldi", **changes), kaldi_options(**changes))


@pytest.mark.parametrize(
    ("ours", "group", "theirs"),
    [
        ({"fft_size": 400}, "frame_opts", {"round_to_power_of_two": False}),
        ({"window": "hann", "symmetric_window": False}, "frame_opts", {"window_type": "hann"}),
        ({"mel_scale": "slaney", "mel_norm": "area"}, "mel_opts", {"is_librosa": True}),
        ({"mel_scale": "slaney"}, "mel_opts", {"is_librosa": True, "norm": ""}),
        (
            {"mel_scale": "htk", "mel_norm": "area"},
            "mel_opts",
            {"is_librosa": True, "use_slaney_mel_scale": False},
        ),
    ],
)
def test_options_that_kaldi_spells_otherwise(ours, group, theirs):
    options = kaldi_options()
    for field, value in theirs.items():
        setattr(getattr(options, group), field, value)
    assert_matches_kaldi(quern.LogMel("kaldi", **ours), options)


def test_kaldis_hamming_window_is_symmetric():
    tone = np.float32(1e4 * np.sin(0.3 * np.arange(400)))
    for symmetric, expected in (None, 15.587), (False, 15.384):
        features = quern.LogMel("kaldi", window="hamming", symmetric_window=symmetric)(tone)
        assert features[0, 20] == pytest.approx(expected, abs=2e-3)


def test_kaldis_fft_follows_a_custom_window():
    ours = quern.LogMel("kaldi", window=np.hamming(1000))
    assert_matches_kaldi(ours, kaldi_options(window="hamming", window_length=1000))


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


@pytest.mark.filterwarnings("ignore:n_fft=.* is too large")
@pytest.mark.parametrize("length", [1, 2, 3, 100, 240, 241])
def test_short_clips_are_reflected_as_in_librosa(librosa, length):
    audio = floats(NOISE[:length])
    stft = quern.Stft(480, 50, pad_mode="reflect", reflect_short_clips=True)
    expected = librosa.stft(audio, n_fft=480, hop_length=50, pad_mode="reflect").T
    assert_near_peak(stft(audio), expected, 1e-5)
    assert_near_peak(streamed(stft, audio, [7]), expected, 1e-5)
    if length > 3:
        expected = librosa.feature.melspectrogram(y=audio, pad_mode="reflect")
        assert_near_peak(quern.LogMel("librosa", pad_mode="reflect")(audio), expected, 1e-5)


@pytest.mark.filterwarnings("ignore:Empty filters")
def test_filters_pass_nyquist_only_if_asked(librosa):
    audio, options = floats(NOISE), {"max_frequency": 15000, "logarithm": "none", "log_floor": 0}
    ours = quern.LogMel(filters_may_pass_nyquist=True, **options)(audio)
    assert_near_peak(ours, librosa.feature.melspectrogram(y=audio, fmax=15000), 1e-5)
    with pytest.raises(ValueError, match="half of sample_rate is 11025"):
        quern.LogMel("librosa", filters_may_pass_nyquist=False, **options)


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
@pytest.mark.parametrize("size", [480, 441])
def test_stft_options_match_librosa(librosa, size, ours, theirs):
    audio = floats(SPEECH[20000:30000])
    spectra = librosa.stft(audio, n_fft=size, **theirs)
    assert_near_peak(quern.Stft(size, **ours)(audio), spectra.T, 1e-5)
    for spectrum, power in (("magnitude", 1), ("power", 2)):
        stft = quern.Stft(size, spectrum=spectrum, **ours)
        assert_near_peak(stft(audio), np.abs(spectra.T) ** power, 1e-5)
    ours, theirs = ({k: v for k, v in o.items() if k != "pad_mode"} for o in (ours, theirs))
    restored = librosa.istft(spectra, n_fft=size, **theirs)
    assert_near_peak(quern.Istft(size, **ours)(spectra.T), restored, 1e-5)


# librosa's name for each option, and values for it.
LIBROSA_OPTIONS = {
    "sample_rate": ("sr", [8000, 11025, 48000]),
    "fft_size": ("n_fft", [1200, 1323, 2039, 4096]),
    "hop": ("hop_length", [161, 3000]),
    "window_length": ("win_length", [400, 1001]),
    "window": ("window", ["hamming", "blackman", "boxcar"]),
    "framing": ("center", ["uncentered"]),
    "pad_mode": ("pad_mode", ["reflect", "symmetric", "edge"]),
    "spectrum": ("power", ["magnitude"]),
    "mel_count": ("n_mels", [1, 40, 300]),
    "min_frequency": ("fmin", [300]),
    "max_frequency": ("fmax", [3000, 12000]),
    "mel_scale": ("htk", ["htk"]),
    "mel_norm": ("norm", ["peak"]),
}
LIBROSA_VALUES = {"uncentered": False, "magnitude": 1, "htk": True, "peak": None}


@pytest.mark.filterwarnings("ignore:Empty filters")
@sweep(LIBROSA_OPTIONS, 30)
def test_each_option_of_the_mel_spectrogram_matches_librosa(librosa, changes):
    audio = floats(SPEECH[20000:30000])
    theirs = {LIBROSA_OPTIONS[name][0]: LIBROSA_VALUES.get(v, v) for name, v in changes.items()}
    expected = librosa.feature.melspectrogram(y=audio, **theirs)
    assert_near_peak(quern.LogMel("librosa", **changes)(audio), expected, 1e-5)


def test_silence_has_librosas_decibels(librosa):
    for spectrum, to_db in ("power", librosa.power_to_db), ("magnitude", librosa.amplitude_to_db):
        ours = quern.LogMel("librosa", spectrum=spectrum, logarithm="decibels")(np.zeros(9, "f"))
        np.testing.assert_allclose(ours, to_db(np.zeros((128, 1))), 0, 1e-4)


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
