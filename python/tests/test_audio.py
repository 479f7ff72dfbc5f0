"""The bindings of the FFT, the STFT and log-mel features: arrays, streams and errors."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from arrays import check_forms
from numpy.lib.stride_tricks import sliding_window_view
from signals import SPEECH, assert_near_peak, floats, streamed

import quern

CLIP = SPEECH[20000:26000]
AUDIO = floats(CLIP)
SPECTRA = quern.Stft(400, 160)(AUDIO)


@pytest.mark.parametrize("batch", [(), (0,), (3,), (2, 2)])
@pytest.mark.parametrize(
    ("call", "x"),
    [
        (quern.rfft, AUDIO[:400]),
        (quern.irfft, SPECTRA[5]),
        (partial(quern.rfft, n=441), AUDIO[:400]),
        (partial(quern.irfft, n=77), SPECTRA[5]),
        (quern.fft, SPECTRA[5]),
        (partial(quern.ifft, n=263), SPECTRA[5]),
        (quern.Stft(400, 160), CLIP),
        (quern.Istft(400, 160), SPECTRA),
        (quern.LogMel(), AUDIO.astype(np.float16)),
        (partial(quern.whisper_log_mel, pad=False), AUDIO),
        (quern.kaldi_fbank, CLIP),
        (quern.kaldi_mfcc, CLIP),
        (quern.librosa_mfcc, AUDIO),
        (partial(quern.clamp_log_mel, range=0.1), AUDIO.reshape(60, 100)),
        (quern.clamp_whisper_log_mel, 100 * AUDIO.reshape(60, 100)),
    ],
)
def test_awkward_arrays_and_batches(call, x, batch):
    clips = np.empty(batch + x.shape, x.dtype)
    for number, index in enumerate(np.ndindex(batch)):
        clips[index] = np.roll(x, 7 * number, 0)
    check_forms(call, clips)
    results = call(clips)
    assert results.shape == batch + call(x).shape
    for index in np.ndindex(batch):
        assert_near_peak(results[index], call(clips[index]), 1e-6)


def test_frames_may_overlap_or_repeat():
    for frames in (sliding_window_view(AUDIO, 400)[::160], np.broadcast_to(AUDIO[:400], (20, 400))):
        np.testing.assert_array_equal(quern.rfft(frames), quern.rfft(frames.copy()))


def test_every_sample_type_gives_the_same_spectra():
    stft = quern.Stft(512)
    np.testing.assert_array_equal(stft(CLIP), stft(AUDIO))
    halves = AUDIO.astype(np.float16)
    np.testing.assert_array_equal(stft(halves), stft(halves.astype(np.float32)))
    np.testing.assert_array_equal(quern.Stft(512, i16_scale=1)(CLIP), 32768 * stft(CLIP))


@pytest.mark.parametrize("sizes", [[1], [160], [0, 7, 1000, 2], [100000]])
@pytest.mark.parametrize(
    ("stream", "x", "axis", "bound"),
    [
        (quern.Stft(400, 160, pad_mode="reflect"), AUDIO, 0, 1e-5 * np.abs(SPECTRA).max()),
        (quern.Istft(400, 160), SPECTRA, 0, 1e-5 * AUDIO.max()),
        (quern.LogMel("librosa"), AUDIO, 1, 1e-5 * quern.LogMel("librosa")(AUDIO).max()),
        (quern.LogMel("kaldi"), CLIP, 0, 2e-3),
    ],
)
def test_any_chunking_gives_the_frames_of_one_call(stream, x, axis, bound, sizes):
    np.testing.assert_allclose(streamed(stream, x, sizes, axis), stream(x), 0, bound)


@pytest.mark.parametrize("sizes", [[1], [160], [0, 7, 1000, 2]])
def test_a_clamped_stream_gives_whispers_features(sizes):
    features = streamed(quern.LogMel("whisper", clip_length=0), CLIP, sizes, axis=1)
    expected = quern.whisper_log_mel(CLIP, pad=False)
    np.testing.assert_allclose(quern.clamp_whisper_log_mel(features), expected, 0, 1e-4)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("stream", "kept"), [(quern.LogMel("whisper"), 30), (quern.Stft(400, clip_length=32000), 2)]
)
def test_a_stream_tells_when_it_drops_audio(stream, kept):
    second = SPEECH[:16000]
    for _ in range(2):
        for _ in range(kept):
            stream.process(second)
        with pytest.raises(RuntimeWarning):
            stream.process(second)
        assert stream.dropped_count == 0
        with pytest.warns(RuntimeWarning, match=f"first {kept * 16000}: pass clip_length=0"):
            stream.process(second)
        stream.process(second)
        stream.flush()
        assert stream.dropped_count == 32000
        stream.reset()


@pytest.mark.filterwarnings("error")
def test_a_stream_without_a_clip_length_drops_nothing():
    stream = quern.LogMel("whisper", clip_length=0)
    assert streamed(stream, np.zeros(40 * 16000, np.int16), [16000], axis=1).shape == (80, 4000)


def test_a_signal_keeps_its_type_until_a_reset():
    stream = quern.LogMel("kaldi")
    first = stream.process(CLIP)
    with pytest.raises(TypeError, match="samples must be int16, not float32"):
        stream.process(AUDIO)
    stream.flush()
    with pytest.raises(ValueError, match="reset it first"):
        stream.process(CLIP)
    stream.reset()
    np.testing.assert_array_equal(stream.process(CLIP.astype(np.float32)), first)


def test_threads_change_no_bit():
    expected = quern.whisper_log_mel(SPEECH)
    np.testing.assert_array_equal(quern.whisper_log_mel(SPEECH, threads=3), expected)
    calls = [partial(quern.kaldi_fbank, x, bins) for x in (CLIP, AUDIO) for bins in (23, 80)] * 20
    with ThreadPoolExecutor(4) as pool:
        for call, result in zip(calls, pool.map(lambda call: call(), calls), strict=True):
            np.testing.assert_array_equal(result, call())


def test_a_nan_spoils_only_its_frames_even_after_the_clamp():
    audio = floats(SPEECH)
    clean = quern.whisper_log_mel(audio)
    audio[1600] = np.nan
    features = quern.whisper_log_mel(audio)
    clean[:, 9:12] = np.nan
    np.testing.assert_array_equal(features, clean)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: quern.rfft(AUDIO, 0), ValueError, "n must be from 1"),
        (lambda: quern.fft(AUDIO), TypeError, "frames must be complex64, not float32"),
        (lambda: quern.rfft(AUDIO[:0]), ValueError, "FFT size"),
        (lambda: quern.rfft(np.zeros(8)), TypeError, "frames must be float32, not float64"),
        (lambda: quern.irfft(SPECTRA[:, :1]), ValueError, "at least 2 bins"),
        (lambda: quern.Stft(400, 0), ValueError, "hop must be from 1"),
        (lambda: quern.Stft(400, window_length=401), ValueError, "window is empty, too long"),
        (lambda: quern.Stft(window="han"), ValueError, "window must be 'hann', "),
        (lambda: quern.Stft(window=[]), ValueError, "at least one"),
        (lambda: quern.Stft(window=[1, 1], window_length=3), ValueError, "window_length values"),
        (lambda: quern.Stft()(np.zeros(8)), TypeError, "float32, int16 or float16, not float64"),
        (lambda: quern.Istft(400, 401), ValueError, "cannot be inverted"),
        (lambda: quern.Istft(400)(SPECTRA.T), ValueError, r"of shape \(frames, 201\)"),
        (lambda: quern.LogMel("htk"), ValueError, "preset must be"),
        (lambda: quern.LogMel(spectrum="complex"), ValueError, "'magnitude' or 'power'"),
        (lambda: quern.LogMel("kaldi", max_frequency=9000), ValueError, "Nyquist"),
        (lambda: quern.whisper_log_mel(AUDIO, 0), ValueError, "n_mels must be from 1 to 4096"),
        (lambda: quern.whisper_log_mel(AUDIO[:200], pad=False), ValueError, "too small"),
        (lambda: quern.clamp_log_mel(SPECTRA.real, -1), ValueError, "range must be at least 0"),
    ],
)
def test_a_refusal_names_its_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()
