"""Bad input throws an error that names its cause."""

import re

import numpy as np
import pytest
from bridge import JavaScriptError, floats

NAMES = {"x": floats(4, 4, 2), "w": floats(3, 2, 3, 3), "m": floats(2, 32)}
NAMES["i8"] = np.ones((2, 2), np.int8)
SCALES = "inputScale: 1, inputZeroPoint: 0, outputScale: 1, outputZeroPoint: 0, weightScale: 1"
KEYS = "{ data: m.data, shape: [2, 4, 8] }"

TYPE_ERRORS = {
    "q.relu([1, 2])": "x must be float32 in Float32Array, not [1, 2]",
    "q.relu(new Float64Array(2))": "not Float64Array",
    "q.relu()": "not undefined",
    "q.relu(null)": "not null",
    "q.relu({ ...x, dtype: 'int8' })": "not int8 in Float32Array",
    "q.relu({ data: x.data })": "the shape of x must be an Array of integers",
    "q.relu(x, { output: x })": 'there is no option "output"',
    "q.relu(m, { out: { data: new Int8Array(64), shape: m.shape } })": "out must be float32",
    "q.relu(x, x.data)": "the options must be an object, not Float32Array",
    "new q.Conv2d(w).run(x, new q.Tensor([2, 2, 3]))": "the options must be an object, not Tensor",
    "new q.LogMel('whisper')": 'the options must be an object, not "whisper"',
    "new q.LogMel({ mel_count: 80 })": 'there is no option "mel_count"',
    "new q.LogMel({ customWindow: 8 })": 'there is no option "customWindow"',
    "new q.LogMel({ hop: '160' })": 'hop must be a number, not "160"',
    "new q.LogMel({ hop: 160n })": "hop must be a number, not 160n",
    "new q.LogMel({ removeMean: 1 })": "removeMean must be true or false, not 1",
    "new q.Mfcc({ lifters: 1 })": 'there is no option "lifters"',
    "new q.Resampler(48000)": "outputRate must be a number, not undefined",
    "q.resample(m, 2, 1, { channels: 2 })": 'there is no option "channels"',
    "new q.MicroFrontend().run(m)": "audio must be int16 in Int16Array, not float32",
    "const s = new q.Stft(); s.process(m.data); s.process(new Int16Array(1))": "not Int16Array",
    "new q.Conv2d(w, { strides: 2 })": 'there is no option "strides"',
    "new q.Conv2d(w, { inputChannels: 99 })": 'there is no option "inputChannels"',
    "new q.Conv2d(w, { bias: [1, '2', 3] })": 'each of bias must be a number, not "2"',
    "new q.Conv2d(w, { stride: 2, padding: 'same' })": "needs expectedShape",
    "new q.Int8FullyConnected(i8, {})": "inputScale must be a number, not undefined",
    "new q.QuantizedFullyConnected(i8)": "int8 weights need weightScale",
    "q.gemm(m, m, { transposeB: true, accumulate: true })": "accumulate needs out",
    "q.timmPreprocess(new q.Tensor([2, 2], 'uint8'), 2, 1, { mean: 0 })": 'no option "mean"',
    "const a = m.data; structuredClone(a, { transfer: [a.buffer] }); q.relu(a)": "x is detached",
}

RANGE_ERRORS = {
    "q.relu({ data: x.data, shape: [5] })": "the length of x must be 5 for [5], not 32",
    "q.relu({ data: x.data, shape: [0.5, 64] })": "the shape of x must be an integer",
    "q.relu({ data: new Float32Array(0), shape: [0, 65536, 65536] })": "is too large",
    "q.relu(x, { out: m })": "the shape of out must be [4, 4, 2], not [2, 32]",
    "q.add(x, m)": "the shapes [4, 4, 2] and [2, 32] do not broadcast",
    "q.gemm(m, m)": "the shape of b must be [32, 32], not [2, 32]",
    "new q.LogMel({ hop: 1.5 })": "hop must be an integer from 0 to 2147483647, not 1.5",
    "new q.LogMel({ hop: 2 ** 32 + 160 })": "hop must be an integer",
    "new q.LogMel({ melCount: -1 })": "melCount must be an integer",
    "new q.LogMel({ logFloor: NaN })": "logFloor must be a number, not NaN",
    "new q.LogMel({ hop: 0 })": "the hop is zero or out of range (hop: 0)",
    "new q.LogMel({ maxFrequency: 1e6 })": "Nyquist (maxFrequency: 1000000)",
    "new q.LogMel({ melScale: 'HTK' })": 'melScale must be one of "slaney", "htk", "kaldi"',
    "new q.LogMel({ spectrum: 'complex' })": 'spectrum must be one of "magnitude", "power"',
    "new q.LogMel({ preset: 'wisper' })": "preset must be one of",
    "new q.Stft({ window: [1, 1], windowLength: 3 })": "the length of window must be 3, not 2",
    "new q.Stft({ window: [] })": "window must be a name, or at least one value",
    "new q.Stft().process(m)": "the shape of the chunk must be [64], not [2, 32]",
    "const s = new q.Stft(); s.flush(); s.process(m.data)": "the stream was flushed",
    "new q.Istft().run(x)": "the shape of spectra must be [4, 1025, 2]",
    "new q.Mfcc().process(m.data)": "a stream needs clampRange: Infinity",
    "q.whisperLogMel(m, { pad: false })": "the input is too small",
    "new q.Conv2d(m)": "the shape of weight must be of 4 axes, not [2, 32]",
    "new q.Conv2d(w, { bias: [1] })": "the length of bias must be 3, not 1",
    "new q.Conv2d(w, { stride: 0 })": "stride must be an integer from 1",
    "new q.Conv2d(w, { groups: 2 })": "the group count does not divide",
    "new q.Conv2d(w, { clamp: [1, 0] })": "clamp must be [min, max], not [1, 0]",
    "new q.Conv2d(w).run({ ...x, shape: [4, 2, 4] })": "the shape of x must be [4, 2, 2]",
    "new q.Conv2d(w).run(x, { residual: x })": "the shape of residual must be [2, 2, 3]",
    "new q.Conv2d(w, { stride: 2, padding: 'same', expectedShape: [5, 5] }).run(x)": "for [4, 4]",
    "new q.QuantizedFullyConnected(m, { format: 'q4_k' })": "the format for float32 weights",
    f"new q.Int8FullyConnected(i8, {{ {SCALES}, bias: [0.5, 1] }})": "bias must be an integer",
    "q.layerNorm(m, { weight: [1] })": "the length of weight must be 32, not 1",
    f"q.attention(m, {KEYS}, {KEYS})": "the shape of k must be",
    "q.attention(m, m, m, { mask: m })": "the shape of mask must be [1, 1, 2, 2]",
    "q.rotaryEmbedding(m, m, m)": "the last side of cos must be an integer from 1 to 16",
    "q.resize({ data: new Uint8Array(13), width: 2, height: 2 }, 1)": "length of image must be 12",
    "q.preprocess(new q.Tensor([2, 2, 2], 'uint8'), 1)": "the channels of image must be 1, 3 or 4",
    "q.preprocess(new q.Tensor([2, 2, 3], 'uint8'), 1, { inputOrder: 'rgba' })": 'those of "rgba"',
    "q.preprocess(new q.Tensor([2, 2], 'uint8'), 1, { inputFormat: 'nv12' })": "with even sides",
    "q.preprocess(new q.Tensor([2, 2], 'uint8'), 1, { rotation: 45 })": "0, 90, 180 or 270",
    "new q.Tensor([4]).view([3], 2)": "the shape must be of at most 2 elements, not [3]",
    "new q.Tensor([4], 'float64')": "dtype must be one of",
    "const t = new q.Tensor([2, 2]); q.gemm(t, t, { out: t })": "an output overlaps",
    "const t = new q.Tensor([9]); q.exp(t.view([8]), { out: t.view([8], 1) })": "output overlaps",
    "new q.Tensor([2 ** 29])": "out of memory",
    "q.upsample2d(x, { size: 30000 })": "out of memory",
}

REFERENCE_ERRORS = {
    "const t = new q.Tensor([1]); t.dispose(); t.dispose(); t.data": "Tensor has been disposed",
    "const t = new q.Tensor([1]); t.dispose(); q.relu(t)": "this Tensor has been disposed",
    "const t = new q.Tensor([1]), v = t.view([1]); t.dispose(); v.data": "has been disposed",
    "let c; { using layer = new q.Conv2d(w); c = layer; } c.run(x)": "this Conv2d has been",
    "const s = new q.LogMel(); s.dispose(); s.process(m.data)": "this LogMel has been disposed",
}

ERRORS = [
    (code, f"^{kind}Error: .*{re.escape(message)}")
    for kind, errors in [
        ("Type", TYPE_ERRORS),
        ("Range", RANGE_ERRORS),
        ("Reference", REFERENCE_ERRORS),
    ]
    for code, message in errors.items()
]


@pytest.mark.parametrize(("code", "message"), ERRORS, ids=[code for code, _ in ERRORS])
def test_error(js, code, message):
    with pytest.raises(JavaScriptError, match=message):
        js(code, **NAMES)
