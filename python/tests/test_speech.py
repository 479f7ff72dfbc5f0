"""The basis STFT and the microfrontend, and what their streams share with the resampler's.

Parity was established with pymicro-features 2.0.2.
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pymicro_features
import pytest
from arrays import INPUT_FORMS, check_forms
from numpy.lib.stride_tricks import sliding_window_view
from signals import NOISE, SPEECH, assert_near_peak, floats, streamed

import quern

SIGNALS = {
    "speech": SPEECH,
    "quiet speech": SPEECH >> 7,
    "silence": np.zeros(8000, np.int16),
    "clipped noise": NOISE,
    "lowest sample": np.full(2000, -32768, np.int16),
    "burst": np.concatenate([NOISE >> 9, NOISE[:4000], NOISE * 0, NOISE >> 3]),
    **{f"{n} samples": NOISE[:n] for n in (1, 2, 3, 479, 480, 481, 640)},
}
every_signal = pytest.mark.parametrize("samples", SIGNALS.values(), ids=SIGNALS)


def fourier_basis(size, bins):
    rows = np.fft.fft(np.eye(size))[:bins] * np.hanning(size + 1)[:-1]
    return np.concatenate([rows.real, rows.imag])[:, None]


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float16, 2**-11), (np.float32, 2e-6)])
@pytest.mark.parametrize(
    ("length", "size", "stride", "bins"), [(640, 256, 128, 129), (20480, 400, 160, 128)]
)
def test_basis_stft_of_speech(dtype, tolerance, length, size, stride, bins):
    basis = fourier_basis(size, bins).astype(dtype)
    x = floats(SPEECH[-2 * length :]).astype(dtype).reshape(2, 1, length)
    frames = sliding_window_view(x.astype(float), size, axis=-1)[:, :, ::stride]
    y = quern.BasisStft(basis, stride)(x, threads=2)
    assert y.dtype == dtype
    assert_near_peak(y, np.einsum("nctk,rck->nrt", frames, basis.astype(float)), tolerance)


def test_basis_stft_takes_awkward_arrays():
    basis = floats(NOISE[:120]).astype(np.float16).reshape(6, 2, 10)
    x = floats(NOISE[:300]).astype(np.float16).reshape(3, 2, 50)
    stft = quern.BasisStft(basis, 4)
    check_forms(stft, x)
    for form in INPUT_FORMS:
        np.testing.assert_array_equal(quern.BasisStft(form(basis), 4)(x), stft(x))
    assert stft(x[:0]).shape == (0, 6, 11)


def pymicro(samples):
    frontend = pymicro_features.MicroFrontend()
    frames = []
    # It takes 10 ms at a time, and every frame ends on such a boundary.
    for start in range(0, len(samples) - 159, 160):
        output = frontend.process_samples(samples[start : start + 160].tobytes())
        assert output.samples_read == 160
        frames.extend(output.features)
    return np.reshape(frames, (-1, 40))


@every_signal
def test_micro_frontend_matches_pymicro_features(samples):
    features = quern.MicroFrontend("microwakeword").process(samples)
    assert features.dtype == np.uint16
    np.testing.assert_array_equal(features * 0.0390625, pymicro(samples), strict=True)


def test_micro_frontend_keywords_override_the_preset():
    changes = {"window_ms": 30, "hop_ms": 20, "channels": 40, "pcan": True}
    expected = quern.MicroFrontend("micro_speech")(SPEECH)
    np.testing.assert_array_equal(quern.MicroFrontend(**changes)(SPEECH), expected)
    options = {
        "sample_rate": (16000, 16010),
        "min_frequency": (125, 200),
        "max_frequency": (7500, 7000),
        "smoothing_bits": (10, 6),
        "even_smoothing": (0.025, 0.1),
        "odd_smoothing": (0.06, 0.1),
        "min_signal_remaining": (0.05, 0.3),
        "pcan_strength": (0.95, 0.7),
        "pcan_offset": (80, 60),
        "pcan_gain_bits": (21, 18),
        "log": (True, False),
        "log_scale_shift": (6, 7),
    }
    for name, values in options.items():
        same, other = (quern.MicroFrontend("micro_speech", **{name: v})(SPEECH) for v in values)
        assert np.array_equal(same, expected) and not np.array_equal(other, expected), name


@pytest.fixture(params=["resampler", "frontend"])
def op_and_clip(request):
    if request.param == "resampler":
        return quern.Resampler(44100, 16000), floats(SPEECH[8000:14000])
    return quern.MicroFrontend("microwakeword"), SPEECH[8000:14000]


@pytest.mark.parametrize("sizes", [[1], [160], [0, 7, 1000, 479, 2500]], ids=str)
def test_any_chunking_gives_the_bits_of_one_call(op_and_clip, sizes):
    op, clip = op_and_clip
    for _ in range(2):
        np.testing.assert_array_equal(streamed(op, clip, sizes), op(clip), strict=True)


def test_a_flushed_stream_needs_a_reset(op_and_clip):
    op, clip = op_and_clip
    op.flush()
    for call in (op.flush, lambda: op.process(clip)):
        with pytest.raises(ValueError, match="reset it first"):
            call()


def test_a_refused_push_takes_nothing(op_and_clip):
    op, clip = op_and_clip
    with pytest.raises(ValueError, match="out must be of shape"):
        op.process(clip, out=op(clip[:1000]))
    np.testing.assert_array_equal(streamed(op, clip, [500]), op(clip))


def test_awkward_and_empty_clips(op_and_clip):
    op, clip = op_and_clip
    clips = clip.reshape(2, 3, -1)
    check_forms(op, clips)
    check_forms(lambda x, out=None: op.reset() or op.process(x, out=out), clip)
    np.testing.assert_array_equal(op(clips, threads=3)[1, 2], op(clips[1, 2]))
    assert op(clips[:0]).shape == (0, *op(clips).shape[1:])
    assert op(clips[..., :0]).shape[:3] == (2, 3, 0)


def test_python_threads_take_turns_on_a_stream(op_and_clip):
    op, clip = op_and_clip
    with ThreadPoolExecutor(4) as pool:
        parts = [*pool.map(op.process, [clip] * 40), op.flush()]
    whole = op(np.tile(clip, 40))
    np.testing.assert_array_equal(np.sort(np.concatenate(parts), None), np.sort(whole, None))


BASIS = np.ones((4, 1, 8), np.float16)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: quern.BasisStft(BASIS.astype(float), 2), TypeError, "float16 or float32"),
        (lambda: quern.BasisStft(BASIS[:3], 2), ValueError, r"2\*bins"),
        (lambda: quern.BasisStft(BASIS[0], 2), ValueError, "3-D"),
        (lambda: quern.BasisStft(BASIS, 0), ValueError, "stride must be at least 1"),
        (lambda: quern.BasisStft(BASIS, 2)(BASIS.astype("f")), TypeError, "x must be float16"),
        (lambda: quern.BasisStft(BASIS, 2)(BASIS[..., :7]), ValueError, "at least 8"),
        (lambda: quern.BasisStft(BASIS, 2)(BASIS.reshape(2, 2, 8)), ValueError, r"\(batch, 1,"),
        (lambda: quern.resample(NOISE.astype("i"), 3, 1), TypeError, "audio must be float32"),
        (lambda: quern.resample(np.float32(1), 3, 1), ValueError, "1-D or more"),
        (lambda: quern.resample(floats(NOISE), 0, 1), ValueError, "input_rate must be"),
        (lambda: quern.Resampler(1, 5000), ValueError, "sample rate"),
        (lambda: quern.Resampler(3, 1, kaiser_beta=np.nan), ValueError, "kaiser_beta must be"),
        (lambda: quern.MicroFrontend("whisper"), ValueError, "'micro_speech' or 'microwakeword'"),
        (lambda: quern.MicroFrontend(sample_rate=8000), ValueError, "Nyquist"),
        (lambda: quern.MicroFrontend(log_scale_shift=11), ValueError, "from 0 to 10"),
        (lambda: quern.MicroFrontend().process(floats(NOISE)), TypeError, "must be int16"),
        (lambda: quern.MicroFrontend().process(NOISE[None]), ValueError, "must be 1-D"),
    ],
)
def test_refusals_say_what_was_expected(call, error, message):
    with pytest.raises(error, match=message):
        call()
