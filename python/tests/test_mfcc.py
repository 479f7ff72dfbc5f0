"""MFCCs against librosa 0.11.0 and kaldi-native-fbank 1.23.0, and their binding."""

import math

import kaldi_native_fbank
import numpy as np
import pytest
from audio_sweeps import KALDI_OPTIONS, configured, kaldi_frames, sets, signals, sweep
from signals import NOISE, SPEECH, floats, streamed

import quern


@pytest.mark.filterwarnings("ignore:n_fft=2048 is too large")
@signals(1, 512)
def test_defaults_match_librosa(librosa, samples):
    expected = librosa.feature.mfcc(y=floats(samples))
    for audio in (samples, floats(samples)):
        np.testing.assert_allclose(quern.librosa_mfcc(audio), expected, 0, 2e-3, strict=True)


# librosa's name for each option, and values for it.
LIBROSA_OPTIONS = {
    "coefficient_count": ("n_mfcc", [1, 13, 40]),
    "lifter": ("lifter", [2.5, 22]),
    "sample_rate": ("sr", [16000]),
    "fft_size": ("n_fft", [882, 1323]),
    "hop": ("hop_length", [160]),
    "mel_count": ("n_mels", [40, 65]),
    "max_frequency": ("fmax", [3000]),
    "pad_mode": ("pad_mode", ["reflect"]),
}


@pytest.mark.filterwarnings("ignore:Empty filters")
@sweep(LIBROSA_OPTIONS, 10)
def test_each_option_matches_librosa(librosa, changes):
    audio = floats(SPEECH[20000:30000])
    theirs = {LIBROSA_OPTIONS[name][0]: value for name, value in changes.items()}
    expected = librosa.feature.mfcc(y=audio, **theirs)
    np.testing.assert_allclose(quern.Mfcc(**changes)(audio), expected, 0, 2e-3)


@pytest.mark.parametrize("top_db", [20, None])
def test_the_clamp_is_librosas_top_db(librosa, top_db):
    audio = floats(SPEECH[20000:30000])
    decibels = librosa.power_to_db(librosa.feature.melspectrogram(y=audio), top_db=top_db)
    ours = quern.Mfcc(clamp_range=top_db or math.inf)(audio)
    np.testing.assert_allclose(ours, librosa.feature.mfcc(S=decibels), 0, 2e-3)


def test_each_clip_of_a_batch_has_its_own_clamp():
    clips = floats(SPEECH[20000:30000]) * np.float32([[1], [1e-3]])
    expected = [quern.librosa_mfcc(clip, 13, sample_rate=16000) for clip in clips]
    np.testing.assert_array_equal(
        quern.Mfcc(coefficient_count=13, sample_rate=16000)(clips), expected
    )


def set_energy(options, energy):
    options.use_energy, options.raw_energy = energy != "none", energy == "raw"


CEPSTRUM_OPTIONS = {
    **{name: KALDI_OPTIONS[name] for name in ("sample_rate", "hop", "window", "framing")},
    **{name: KALDI_OPTIONS[name] for name in ("preemphasis", "remove_mean", "max_frequency")},
    "mel_count": (sets("mel_opts", "num_bins"), [30, 40]),
    "coefficient_count": (sets("", "num_ceps"), [1, 23]),
    "lifter": (sets("", "cepstral_lifter"), [0, 10.5]),
    "energy": (set_energy, ["none", "windowed"]),
    "energy_floor": (sets("", "energy_floor"), [1e8]),
    "htk_order": (sets("", "htk_compat"), [True]),
}


def kaldi(audio, **changes):
    changes = {"mel_count": 23, **changes}
    options = configured(kaldi_native_fbank.MfccOptions(), CEPSTRUM_OPTIONS, changes)
    return kaldi_frames(kaldi_native_fbank.OnlineMfcc, options, audio, options.num_ceps)


@signals(0, 399, 400)
@pytest.mark.parametrize("snip_edges", [True, False])
def test_defaults_match_kaldi(samples, snip_edges):
    expected = kaldi(samples, framing="kaldi_snip_edges" if snip_edges else "kaldi_keep_edges")
    ours = quern.kaldi_mfcc(samples, snip_edges=snip_edges)
    np.testing.assert_allclose(ours, expected, 0, 5e-3, strict=True)


@sweep(CEPSTRUM_OPTIONS, 30)
def test_each_option_matches_kaldi(changes):
    audio = SPEECH[16000:24000]
    np.testing.assert_allclose(
        quern.Mfcc("kaldi", **changes)(audio), kaldi(audio, **changes), 0, 5e-3
    )


def test_htks_order_scales_a_first_coefficient_that_is_no_energy():
    changes = {"htk_order": True, "energy": "none"}
    np.testing.assert_allclose(
        quern.Mfcc("kaldi", **changes)(NOISE), kaldi(NOISE, **changes), 0, 5e-3
    )


def test_any_chunking_gives_the_frames_of_one_call():
    for op, axis in (quern.Mfcc("kaldi"), 0), (quern.Mfcc(clamp_range=math.inf), 1):
        np.testing.assert_allclose(streamed(op, SPEECH, [1, 160, 4000], axis), op(SPEECH), 0, 5e-3)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: quern.Mfcc("whisper"), ValueError, "preset must be 'librosa' or 'kaldi'"),
        (
            lambda: quern.Mfcc(mel_count=5),
            ValueError,
            "20 coefficients need as many filters, not 5",
        ),
        (lambda: quern.Mfcc(energy="raw"), ValueError, "an energy needs clamp_range=math.inf"),
        (lambda: quern.Mfcc().process(SPEECH), ValueError, "clamp_range must be math.inf"),
        (lambda: quern.Mfcc(lifter=-1), ValueError, "lifter must be at least 0"),
        (lambda: quern.Mfcc(n_mfcc=13), TypeError, "n_mfcc"),
    ],
)
def test_errors_name_their_cause(call, error, words):
    with pytest.raises(error, match=words):
        call()
