"""The resampler. Parity was established with SciPy 1.17.1 and soxr 1.2.0."""

import pickle

import numpy as np
import pytest
import soxr
from scipy.signal import firwin, resample_poly
from signals import NOISE, SPEECH, assert_near_peak, floats, streamed

import quern

STEREO = np.stack([SPEECH[8000:14000], NOISE[:6000]], axis=1)
USUAL_RATES = [8000, 11025, 16000, 22050, 24000, 32000, 44100, 48000, 96000]
PAIRS = [(a, b) for a in USUAL_RATES for b in USUAL_RATES if a != b]


@pytest.mark.parametrize("samples", [SPEECH, NOISE, NOISE[:1]], ids=["speech", "noise", "one"])
@pytest.mark.parametrize(
    "rates",
    [(48000, 16000), (44100, 16000), (22050, 16000), (8000, 16000), (16000, 44100), (7, 7)],
    ids=str,
)
def test_resample_matches_scipy(samples, rates):
    x = floats(samples)
    y = quern.resample(x, *rates)
    assert y.dtype == np.float32
    assert_near_peak(y, resample_poly(x, rates[1], rates[0]), 1e-5)


def test_resample_with_another_filter():
    x = floats(SPEECH)
    y = quern.resample(x, 3, 2, zero_crossings=32, kaiser_beta=9)
    taps = firwin(2 * 32 * 3 + 1, 1 / 3, window=("kaiser", 9))
    assert_near_peak(y, resample_poly(x, 2, 3, window=taps), 1e-5)
    assert_near_peak(quern.resample(x, 3, 2), resample_poly(x, 2, 3), 1e-5)


def gains_and_errors(frequencies, input_rate, output_rate, **options):
    """For each tone, in dB: what comes out at its own frequency, and everything else."""
    lower = min(input_rate, output_rate)

    def tones(rate):
        turns = np.outer(frequencies, np.arange(2400 * rate // lower) / rate)
        return np.cos(2 * np.pi * turns + 1)

    x, ideal = tones(input_rate), tones(output_rate)
    middle = slice(ideal.shape[1] // 10, ideal.shape[1] * 9 // 10)
    y = quern.resample(x.astype(np.float32), input_rate, output_rate, **options)[:, middle]
    ideal = ideal[:, middle] * (frequencies < lower / 2)[:, None]
    gains = (y * ideal).sum(1) / ((ideal**2).sum(1) + 1e-30)
    errors = 2 * ((y - gains[:, None] * ideal) ** 2).mean(1)
    return 20 * np.log10(np.abs(gains) + 1e-30), 10 * np.log10(errors)


def test_high_quality_is_flat_and_lets_nothing_through():
    for input_rate, output_rate in [*PAIRS, (22000, 16000), (16010, 16000), (192000, 8000)]:
        nyquist = min(input_rate, output_rate) / 2
        tones = nyquist * np.array([0.003, 0.31, 0.85, 0.91, 0.95, 0.99, 0.9995])
        if input_rate > output_rate:
            beyond = np.array([0, 0.001, 0.003, 0.01, 0.1, 0.5, 0.99])
            tones = np.append(tones, nyquist + beyond * (input_rate / 2 - nyquist))
        gains, errors = gains_and_errors(tones, input_rate, output_rate, quality="high")
        assert np.abs(gains[:4]).max() < 0.1, (input_rate, output_rate)
        assert errors.max() < -120, (input_rate, output_rate)


def test_what_the_default_lets_through():
    _, errors = gains_and_errors(np.array([8500, 9000, 10000]), 48000, 16000)
    assert np.round(errors).tolist() == [-14, -31, -57]


@pytest.mark.parametrize("rate", [48000, 44100, 8000])
def test_high_quality_is_in_step_with_soxr(rate):
    """Below the transition band, where their filters differ."""
    x = soxr.resample(soxr.resample(floats(SPEECH), 16000, 6000), 6000, rate)
    y = quern.resample(x, rate, 16000, quality="high")
    assert_near_peak(y[200:60000], soxr.resample(x, rate, 16000, "HQ")[200:60000], 1e-5)


@pytest.mark.parametrize("quality", ["default", "high"])
@pytest.mark.parametrize("x", [STEREO, floats(STEREO)], ids=["int16", "float32"])
def test_channels_and_their_mean(x, quality):
    apart = quern.Resampler(44100, 16000, quality=quality)
    mixed = pickle.loads(pickle.dumps(quern.Resampler(44100, 16000, quality=quality, mix_down=1)))
    each = np.stack([apart(floats(channel)) for channel in STEREO.T], axis=1)
    mean = apart(floats(STEREO).mean(axis=1))
    for y, expected in [
        (apart(x, axis=0), each),
        (apart(x.T), each.T),
        (apart(np.stack([x, x]), axis=1), np.stack([each, each])),
        (mixed(x, axis=0), mean),
        (mixed(x.T), mean),
        (mixed(x[:, 0]), each[:, 0]),
        (mixed(np.stack([x, x], axis=1), axis=0), np.stack([mean, mean], axis=1)),
        (quern.resample(x, 44100, 16000, quality=quality, mix_down=True, axis=0, threads=2), mean),
    ]:
        np.testing.assert_array_equal(y, expected, strict=True)
    for op, expected in [(apart, each), (mixed, mean)]:
        parts = [op.process(chunk, axis=0) for chunk in np.split(x, range(441, 6000, 441))]
        rest = op.flush()
        assert len(rest) <= op.delay
        np.testing.assert_array_equal(np.concatenate([*parts, rest]), expected, strict=True)


@pytest.mark.parametrize(("rate", "default", "high"), [(48000, 10, 432), (44100, 10, 560)])
def test_the_stated_delays(rate, default, high):
    assert quern.Resampler(rate, 16000).delay == default
    assert quern.Resampler(rate, 16000, quality="high").delay == high


def test_int16_has_a_scale():
    op = quern.Resampler(3, 1, i16_scale=1)
    np.testing.assert_array_equal(streamed(op, NOISE, [480]), op(NOISE.astype(np.float32)))


def test_the_first_chunk_fixes_the_channels_that_are_mixed():
    op = quern.Resampler(3, 1, mix_down=True)
    op.process(STEREO, axis=0)
    for chunk in [STEREO[:, :1], STEREO[:, 0], np.tile(STEREO, 2)]:
        with pytest.raises(ValueError, match=r"channels must be of shape \(2,\)"):
            op.process(chunk, axis=0)


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        (SPEECH, {"quality": "best"}, "quality must be 'default' or 'high'"),
        (SPEECH, {"quality": "high", "kaiser_beta": 9}, "takes no zero_crossings or kaiser_beta"),
        (STEREO, {"mix_down": True}, "seems to have its channels last"),
        (STEREO, {"mix_down": True, "axis": 1}, "of 1 to 1024 channels"),
        (STEREO[:, :0], {"mix_down": True, "axis": 0}, "of 1 to 1024 channels"),
    ],
)
def test_refusals(x, options, message):
    with pytest.raises(ValueError, match=message):
        quern.resample(x, 3, 1, **options)
