"""Other spellings of an argument work, and a refusal names the argument and the cure."""

import re
from functools import partial

import numpy as np
import pytest
from operators import (
    CLIP,
    FRAMES,
    INT8_LAYER,
    INT8_MEAN,
    INT8_PAIR,
    INT8_RESCALE,
    MEL,
    MICRO,
    SAMPLES,
    levels,
    wave,
)
from signals import floats

import quern

AUDIO = floats(CLIP)
PHOTO = (wave(9, 11, 3) * 120 + 128).astype(np.uint8)
X = wave(1, 6, 7, 2)


def applied(make, x):
    return lambda threads=1, **options: make(**options)(x, threads=threads)


RATES = {"input_rate": 48000, "output_rate": 16000, "zero_crossings": 4, "kaiser_beta": 6.5}
SLIDING = {"stride": (2, 1), "padding": (1, 0, 1, 2), "dilation": 2}
FIT = {"size": (5, 4), "fit": "letterbox", "resize": 3}
# Every call that has options, with a plain value for each of them.
CALLS = {
    "vlog": (
        partial(quern.vlog, np.uint32([371])),
        {"input_lshift": 2, "output_scale": 16, "xnn2022": True},
    ),
    "rfft": (partial(quern.rfft, X[0]), {"axis": 0, "threads": 2}),
    "resample": (partial(quern.resample, AUDIO), {**RATES, "axis": 0, "threads": 2}),
    "Resampler": (applied(quern.Resampler, AUDIO), RATES),
    "Stft": (applied(quern.Stft, CLIP), {"fft_size": 32, "hop": 9, **FRAMES, **SAMPLES}),
    "Istft": (
        lambda length, **options: quern.Istft(**options)(quern.rfft(wave(4, 32)), length),
        {"fft_size": 32, "hop": 9, "length": 20, **FRAMES},
    ),
    "BasisStft": (applied(partial(quern.BasisStft, wave(2, 6, 2)), X[..., 0]), {"stride": 2}),
    "LogMel": (
        applied(quern.LogMel, CLIP),
        {"preset": "librosa", "fft_size": 32, "hop": 9, **FRAMES, **SAMPLES, **MEL},
    ),
    "whisper_log_mel": (partial(quern.whisper_log_mel, CLIP), {"n_mels": 8, "pad": False}),
    "kaldi_fbank": (
        partial(quern.kaldi_fbank, CLIP),
        {"num_mel_bins": 8, "snip_edges": False, "sample_rate": 8000},
    ),
    "clamp_log_mel": (partial(quern.clamp_log_mel, X), {"range": 0.5}),
    "MicroFrontend": (applied(quern.MicroFrontend, CLIP), {"preset": "micro_speech", **MICRO}),
    "Conv2d": (
        applied(partial(quern.Conv2d, wave(4, 1, 2, 2)), X),
        {**SLIDING, "groups": 2, "algorithm": "direct", "expected_shape": X.shape, "threads": 2},
    ),
    "Conv1d": (
        applied(partial(quern.Conv1d, wave(4, 1, 2)), X),
        {"stride": 2, "padding": (1, 0), "dilation": 2, "groups": 2, "threads": 2},
    ),
    "ConvTranspose2d": (
        applied(partial(quern.ConvTranspose2d, wave(2, 3, 2, 2)), X),
        {**SLIDING, "output_padding": (1, 0), "groups": 2, "threads": 2},
    ),
    "Int8Conv2d": (
        applied(partial(quern.Int8Conv2d, levels(4, 1, 2, 2)), levels(*X.shape)),
        {**INT8_LAYER, **SLIDING, "groups": 2, "clamp": (-9, 9), "expected_shape": X.shape},
    ),
    "Int8FullyConnected": (
        applied(partial(quern.Int8FullyConnected, levels(4, 2)), levels(*X.shape)),
        {**INT8_LAYER, "rounding": "fixed", "threads": 2},
    ),
    "Int8Add": (lambda **options: quern.Int8Add(**options)(levels(9), levels(9)), INT8_PAIR),
    "Int8AveragePool2d": (
        applied(quern.Int8AveragePool2d, levels(*X.shape)),
        {"kernel_size": (3, 2), **SLIDING, **INT8_MEAN, "count_padding": True},
    ),
    "Int8GlobalAveragePool2d": (
        applied(quern.Int8GlobalAveragePool2d, levels(*X.shape)),
        INT8_MEAN,
    ),
    "Int8Softmax": (applied(quern.Int8Softmax, levels(3, 4)), INT8_RESCALE),
    "quantize": (partial(quern.quantize, X), {"scale": 0.1, "zero_point": 3, "rounding": "fixed"}),
    "upsample2d": (
        partial(quern.upsample2d, X),
        {"size": (3, 9), "scale_factor": 1.5, "mode": "nearest", "align_corners": False}
        | {"coordinates": "asymmetric", "rounding": "ceil"},
    ),
    "LstmCell": (
        applied(partial(quern.LstmCell, wave(4, 2), wave(4, 1)), X),
        {"gate_order": "iofg", "threads": 2},
    ),
    "conv2d_chain": (
        partial(quern.conv2d_chain, [quern.Conv2d(np.ones((1, X.shape[-1], 1, 1), np.float32))], X),
        {"threads": 2},
    ),
    "softmax": (partial(quern.softmax, X), {"axis": 1, "threads": 2}),
    "layer_norm": (partial(quern.layer_norm, X), {"eps": 0.5}),
    "rms_norm": (partial(quern.rms_norm, X), {"eps": 0.5}),
    "gelu": (partial(quern.gelu, X), {"approximate": "tanh"}),
    "hardsigmoid": (partial(quern.hardsigmoid, X), {"slope": 0.25, "offset": 0.75}),
    "leaky_relu": (partial(quern.leaky_relu, X), {"slope": 0.25}),
    "gated_activation": (partial(quern.gated_activation, X, X), {"activation": "gelu"}),
    "rotary_embedding": (
        partial(quern.rotary_embedding, X, wave(7, 1), wave(7, 1)),
        {"interleaved": True},
    ),
    "rotary_tables": (quern.rotary_tables, {"length": 3, "depth": 4, "base": 100.0, "start": 2}),
    "max_pool2d": (
        partial(quern.max_pool2d, X),
        {"kernel_size": (3, 2), **SLIDING, "ceil_mode": True},
    ),
    "average_pool2d": (
        partial(quern.average_pool2d, X),
        {"kernel": (3, 2), **SLIDING, "ceil_mode": True, "count_padding": False},
    ),
    "gemm": (
        partial(quern.gemm, wave(3, 3), wave(3, 3)),
        {"transpose_a": True, "transpose_b": True, "accumulate": False},
    ),
    "attention": (partial(quern.attention, X, X, X), {"causal": True, "scale": 0.5, "threads": 2}),
    "convert": (partial(quern.convert, X * 9, np.int8), {"rounding": "truncate"}),
    "filter2d": (partial(quern.filter2d, PHOTO, [[0.5, 0.5]]), {"border": "reflect"}),
    "resize": (
        partial(quern.resize, PHOTO),
        {"size": (4, 5), "interpolation": "bilinear", "pass_order": "vertical_first"},
    ),
    "preprocess": (
        partial(quern.preprocess, PHOTO, dtype=np.uint8),
        {**FIT, "fill": (1, 2, 3), "input_order": "bgr", "output_order": "rgb", "layout": "nchw"}
        | {"divisor": 128.0, "scale": 0.5, "zero_point": 3},
    ),
    "timm_preprocess": (partial(quern.timm_preprocess, PHOTO), {"size": 4, "crop_pct": 0.5}),
    "preprocess_placement": (quern.preprocess_placement, {"image_size": (9, 11), **FIT}),
}
every_call = pytest.mark.parametrize(("call", "options"), CALLS.values(), ids=CALLS)


def spellings(value):
    if isinstance(value, str):
        return [np.str_(value), value.upper()]
    if isinstance(value, bool):
        return [np.bool_(value), int(value), np.array(value)]
    if isinstance(value, tuple):
        return [list(value), np.array(value), np.float32(value), [float(item) for item in value]]
    others = [np.float64(value), np.array(value), np.array([value])]
    return [*others, float(value), np.float32(value), np.int32(value)] if value % 1 == 0 else others


@every_call
def test_every_spelling_of_every_option(call, options):
    expected = call(**options)
    for name, value in options.items():
        for other in spellings(value):
            np.testing.assert_array_equal(call(**options | {name: other}), expected, f"{name}")


@every_call
@pytest.mark.filterwarnings("ignore:overflow encountered in cast")
def test_a_bad_value_of_any_option_names_it(call, options):
    for name, value in options.items():
        bad = [object(), "nonsense", np.nan, -1e300, 2j]
        bad += [] if name == "range" else [np.inf, 10**400]
        bad += [2, 0.5] if isinstance(value, bool) else []
        for other in bad:
            with pytest.raises((TypeError, ValueError), match=f"{name}.* must be") as caught:
                call(**options | {name: other})
            assert "incompatible function arguments" not in str(caught.value)


MEL_OF = partial(partial, quern.LogMel)
MICRO_OF = partial(partial, quern.MicroFrontend, "microwakeword")
PREPROCESS_OF = partial(partial, quern.preprocess, PHOTO, 4)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (MEL_OF(preemphasis=2), "preemphasis must be from 0 to 1, not 2"),
        (MEL_OF(log_floor=-1), "log_floor must be at least 0 and finite, not -1"),
        (MEL_OF(mel_count=0), "mel_count must be from 1 to 4096, not 0"),
        (MEL_OF(sample_rate=16000.5), "sample_rate must be a whole number, not 16000.5"),
        (MEL_OF(window_length=4000), "window_length must be from 1 to fft_size, which is 2048"),
        (MEL_OF(window=[1, np.nan]), "window must be finite"),
        (MEL_OF(min_frequency=12000), "min_frequency is 12000.* sample_rate is 11025"),
        (partial(quern.Istft, 400, 401), "hop must let windows of 400 samples cover"),
        (partial(quern.Resampler, 1, 5000), "input_rate and output_rate must be within 4096"),
        (MICRO_OF(window_ms=600), "window_ms must come to between 3 and 8192 samples"),
        (MICRO_OF(hop_ms=31), "hop_ms must .* at most window_ms"),
        (MICRO_OF(odd_smoothing=1.5), "odd_smoothing must be from 0 to 1"),
        (MICRO_OF(pcan_gain_bits=14), "pcan_gain_bits.* must be from 15 to 31"),
        (MICRO_OF(smoothing_bits=2), "smoothing_bits.* must be from 3 to 31"),
        (MICRO_OF(max_frequency=8000), "max_frequency is 8000 at a sample_rate of 16000"),
        (PREPROCESS_OF(mean=np.nan), "mean must be finite"),
        (PREPROCESS_OF(deviation=[1, 0, 1]), "deviation must be above 0"),
        (PREPROCESS_OF(divisor=0), "divisor must be above 0"),
        (PREPROCESS_OF(threads=0), "threads must be from 1 to 1024, not 0"),
        (partial(quern.timm_preprocess, PHOTO, [1, 4, 4], 1), r"size must be .*\(3, height, width"),
        (partial(quern.FullyConnected, X[0, 0], clamp=(np.nan, 1)), "clamp must be"),
        (partial(quern.separable_filter2d, PHOTO, np.eye(2), [1]), "vertical must be 1-D"),
        (partial(quern.convert, wave(3, 3, 3), "f", wave(3, 1, 1)), "scale must .* last axis"),
    ],
)
def test_an_option_out_of_range_is_named_with_its_range(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(
    ("call", "values"),
    [
        (lambda v: quern.separable_filter2d(PHOTO, v, v), [0.1, 0.2, 0.4, 0.2, 0.1]),
        (lambda v: quern.Stft(8, window=v)(AUDIO), [1, 2, 3, 2, 1]),
        (lambda v: quern.preprocess(PHOTO, 4, mean=v, deviation=v), [0.1, 0.2, 0.3]),
        (lambda v: quern.Conv2d(wave(3, 2, 1, 1), v)(X), [1, 2, 3]),
        (lambda v: quern.FullyConnected(wave(3, 2), v)(X), [1, 2, 3]),
    ],
)
def test_a_vector_may_have_axes_of_one(call, values):
    for shape in (1, -1), (-1, 1), (1, -1, 1, 1):
        np.testing.assert_array_equal(call(np.reshape(values, shape)), call(values))


def test_a_size_may_be_timms_input_size():
    for call in quern.resize, quern.preprocess, partial(quern.timm_preprocess, crop_pct=0.9):
        np.testing.assert_array_equal(call(PHOTO, [3, 4, 6]), call(PHOTO, (4, 6)), strict=True)
    expected = quern.preprocess_placement((9, 11), (4, 6))
    assert quern.preprocess_placement(PHOTO.shape, [3, 4, 6]) == expected


def test_a_clamp_may_be_open_at_either_end():
    for make in partial(quern.Conv2d, wave(3, 2, 1, 1)), partial(quern.FullyConnected, wave(3, 2)):
        plain = make()(X)
        for clamp in (0, None), [None, 0.25], np.float32([0, 0.25]):
            np.testing.assert_array_equal(make(clamp=clamp)(X), plain.clip(*clamp))
        np.testing.assert_array_equal(make(clamp=(None, None))(X), plain)


def test_convert_takes_any_real_numbers():
    doubles = np.linspace(-1, 1, 30).reshape(10, 3)
    for x in doubles, doubles.T, doubles.tolist(), doubles.astype(">f8"), doubles > 0, [1, 2], 0.1:
        np.testing.assert_array_equal(quern.convert(x, "f", 2), 2 * np.float32(x), strict=True)
    assert quern.convert([-1.0, 0.5, 1.0], np.int16, 32768).tolist() == [-32768, 16384, 32767]


@pytest.mark.parametrize(
    ("call", "x", "right"),
    [
        (quern.whisper_log_mel, AUDIO.astype(float), AUDIO),
        (quern.kaldi_fbank, AUDIO.tolist(), AUDIO),
        (quern.tanh, (0.5, 1), np.float32([0.5, 1])),
        (partial(quern.resample, input_rate=2, output_rate=1), AUDIO.astype(float), AUDIO),
        (quern.MicroFrontend(), AUDIO.astype(float), CLIP),
        (quern.MicroFrontend(), CLIP.tolist(), CLIP),
        (quern.irfft, np.array([1, 2j, 3]), np.complex64([1, 2j, 3])),
        (quern.vlog, np.array([2**31 + 1]), np.uint32([2**31 + 1])),
        (partial(quern.resize, size=4), PHOTO / 255, PHOTO),
    ],
)
def test_the_cure_in_a_type_error_works(call, x, right):
    with pytest.raises(TypeError) as caught:
        call(x)
    message = str(caught.value)
    assert isinstance(x, np.ndarray) or f"this {type(x).__name__}" in message
    cure = re.search(r"pass (.*?\))", message)[1]
    cured = eval(cure, {"quern": quern, "numpy": np, message.split()[0]: x})
    np.testing.assert_array_equal(cured, right, strict=True)
