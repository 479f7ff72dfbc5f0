"""Audio with its channels last, in every call that takes clips."""

from functools import partial

import numpy as np
import pytest
from arrays import check_forms
from signals import SPEECH, floats

import quern

# As soundfile reads it.
PCM = SPEECH[20000:22400].reshape(2, -1).T.copy()
STEREO = floats(PCM)
# The call, its input, and whether its result is audio too.
CALLS = {
    "resample": (partial(quern.resample, input_rate=48000, output_rate=16000), STEREO, True),
    "Resampler": (quern.Resampler(3, 2), STEREO, True),
    "Stft": (quern.Stft(64), STEREO, False),
    "LogMel": (quern.LogMel("whisper", clip_length=0), PCM, False),
    "MicroFrontend": (quern.MicroFrontend(), PCM, False),
    "whisper_log_mel": (partial(quern.whisper_log_mel, n_mels=4), STEREO, False),
    "kaldi_fbank": (quern.kaldi_fbank, PCM, False),
}
every_call = pytest.mark.parametrize(("call", "x", "gives_audio"), CALLS.values(), ids=CALLS)


@every_call
def test_channels_last_without_an_axis_is_refused(call, x, gives_audio):
    for shape, axis in [
        ((480, 2), 0),
        ((64, 8), 0),
        ((64, 1), 0),
        ((3, 99, 2), 1),
        ((99, 1, 2), 0),
    ]:
        with pytest.raises(ValueError, match=f"channels last: pass axis={axis} .* axis=-1"):
            call(np.ones(shape, x.dtype))


def test_the_bounds_of_the_refusal_and_the_old_reading():
    for shape in [(63, 8), (64, 9), (2, 480), (8,)]:
        assert quern.resample(np.ones(shape, "f"), 1, 1).shape == shape
    assert quern.resample(np.ones((480, 2), "f"), 48000, 16000, axis=-1).shape == (480, 1)
    assert quern.resample(np.ones((480, 2), "f"), 48000, 16000, axis=0).shape == (160, 2)


@every_call
def test_an_axis_gives_each_channels_result(call, x, gives_audio):
    planes = call(x.T.copy())
    result = call(x, axis=0)
    np.testing.assert_array_equal(result, planes.T if gives_audio else planes, strict=True)
    assert result.flags.c_contiguous
    np.testing.assert_array_equal(call(x[None], axis=-2), result[None], strict=True)
    check_forms(partial(call, axis=0), x)
    for axis in 2, -3:
        with pytest.raises(ValueError, match=f"axis must be from -2 to 1, not {axis}"):
            call(x, axis=axis)


def test_out_may_be_the_input_along_an_axis():
    x = STEREO.copy()
    np.testing.assert_array_equal(quern.resample(x, 1, 1, axis=0, out=x), STEREO)


@pytest.mark.parametrize("axis", [0, 1, 2, -3])
def test_ffts_take_an_axis_as_numpy_does(axis):
    x = STEREO[:240].reshape(10, 6, 8)
    spectra = quern.rfft(x, axis=axis)
    np.testing.assert_allclose(spectra, np.fft.rfft(x, axis=axis), 0, 1e-6)
    np.testing.assert_allclose(quern.irfft(spectra, axis=axis), x, 0, 1e-6)
    check_forms(partial(quern.irfft, axis=axis), spectra)


def test_the_inverse_stft_gives_the_layout_back():
    spectra = quern.Stft(64)(STEREO, axis=0)
    inverse = partial(quern.Istft(64), length=len(STEREO), axis=0)
    np.testing.assert_allclose(inverse(spectra), STEREO, 0, 1e-6)
    check_forms(inverse, spectra)
    stream = quern.Istft(64)
    parts = [stream.process(part, axis=0) for part in np.split(spectra, [1, 30], 1)]
    np.testing.assert_allclose(np.concatenate([*parts, stream.flush()]), STEREO, 0, 1e-6)


def test_the_basis_stft_takes_channels_last():
    stft = quern.BasisStft(STEREO[:32].reshape(4, 2, 8), 4)
    np.testing.assert_array_equal(stft(STEREO[None], axis=1), stft(STEREO.T[None]))
    with pytest.raises(ValueError, match="axis="):
        stft(STEREO[None])


@pytest.mark.parametrize(
    ("name", "time"), [("Resampler", 0), ("Stft", 1), ("LogMel", 2), ("MicroFrontend", 1)]
)
@pytest.mark.parametrize("channels", [1, 2])
def test_a_stream_takes_channels(name, time, channels):
    stream, x, _ = CALLS[name]
    x = x[:, :channels]
    stream.reset()
    with pytest.raises(ValueError, match="must be 1-D, unless axis="):
        stream.process(x)
    with pytest.raises(ValueError, match="1 to 1024 channels, not 1200"):
        stream.process(x, axis=1)
    parts = [stream.process(chunk, axis=0) for chunk in np.split(x, [0, 1, 700])]
    with pytest.raises(ValueError, match=rf"channels must be of shape \({channels},\), not \(\)"):
        stream.process(x[:, 0])
    actual = np.concatenate([*parts, stream.flush()], time)
    np.testing.assert_allclose(actual, stream(x, axis=0), 0, 1e-4, strict=True)
