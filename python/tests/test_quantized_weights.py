"""QuantizedFullyConnected, held to the gguf package's quantiser and dequantiser."""

import pickle
import tracemalloc

import gguf
import ml_dtypes
import numpy as np
import pytest

import quern
from quern import QuantizedFullyConnected

# Where each format's f16 scales are in a block.
SCALES = {"q8_0": slice(0, 2), "q4_0": slice(0, 2), "q4_k": slice(0, 4), "q6_k": slice(208, 210)}
FORMATS = ["int8", *SCALES]


def kind(name):
    return gguf.GGMLQuantizationType[name.upper()]


def normal(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


def random_blocks(name, outputs, inputs):
    depth, size = gguf.GGML_QUANT_SIZES[kind(name)]
    blocks = np.random.default_rng(1).integers(0, 256, (outputs * inputs // depth, size), np.uint8)
    scales = blocks[:, SCALES[name]].view(np.float16)
    scales[...] = normal(*scales.shape) / 1000
    return blocks.reshape(outputs, -1)


def make(name, outputs=37, inputs=512, **options):
    """A layer of random bytes, its weights, and the inputs that share a scale."""
    if name == "int8":
        weight = np.random.default_rng(1).integers(-128, 128, (outputs, inputs), np.int8)
        scale = np.linspace(0.01, 0.02, outputs, dtype=np.float32)
        layer = QuantizedFullyConnected.from_blocks(weight, name, weight_scale=scale, **options)
        return layer, weight * scale[:, None].astype(float), inputs
    blocks = random_blocks(name, outputs, inputs)
    layer = QuantizedFullyConnected.from_blocks(blocks, name, **options)
    weight = gguf.dequantize(blocks, kind(name)).astype(float)
    return layer, weight, gguf.GGML_QUANT_SIZES[kind(name)][0]


def stored(layer, argument="weight"):
    return quern._pickling._decode(layer.__getstate__()[1][argument])


@pytest.mark.parametrize("name", FORMATS)
def test_one_hot_rows_read_back_every_weight(name):
    layer, weight, _ = make(name)
    y = layer(127 * np.eye(512, dtype=np.float32))
    np.testing.assert_allclose(y.T / 127, weight, rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize("size", [1, 1e-6, 1e-38, 1e7, 1e30])
@pytest.mark.parametrize("name", FORMATS)
def test_the_error_is_within_its_bound_at_any_size(name, size):
    layer, weight, group = make(name)
    x = normal(9, 512) * np.float32(size)
    steps = np.abs(x.astype(float)).reshape(9, -1, group).max(axis=2).repeat(group, axis=1) / 127
    exact = x @ weight.T
    error = np.abs(layer(x) - exact)
    assert (error <= 0.501 * steps @ np.abs(weight).T).all()
    assert np.linalg.norm(error / size) < 0.01 * np.linalg.norm(exact / size)


@pytest.mark.parametrize("name", FORMATS)
def test_nan_and_inf_spoil_their_own_row_alone(name):
    layer, _, _ = make(name, clamp=(-1, 1))
    x = normal(5, 512)
    clean = layer(x)
    x[0, 0], x[1, 300], x[2, 511], x[3] = np.nan, np.inf, -np.inf, 0
    y = layer(x)
    assert np.isnan(y[:3]).all() and not y[3].any()
    np.testing.assert_array_equal(y[4], clean[4])


@pytest.mark.parametrize("name", FORMATS)
def test_epilogue_batch_axes_and_threads(name):
    x, bias, residual = normal(3, 23, 512) / 50, normal(37), normal(3, 23, 37)
    bare = make(name)[0](x)
    layer, _, _ = make(name, bias=bias, activation="tanh", clamp=(-0.5, None))
    y = layer(x, residual)
    np.testing.assert_allclose(y, np.tanh(bare + bias + residual).clip(-0.5), atol=1e-6)
    np.testing.assert_array_equal(layer(x[1, 2], residual[1, 2]), y[1, 2])
    assert layer(x[:0]).shape == (0, 23, 37)
    assert layer(x, residual, out=residual, threads=3) is residual
    np.testing.assert_array_equal(residual, y)


@pytest.mark.parametrize("name", ["q8_0", "q4_0"])
def test_floats_become_the_bytes_that_gguf_writes(name):
    weight = normal(64, 256) * np.logspace(-30, 4, 64, dtype=np.float32)[:, None]
    weight[0], weight[1] = 0, -0.0
    # Ties, and largest magnitudes of both signs.
    weight[2:20] = np.random.default_rng(2).integers(-16, 17, (18, 256))
    weight[20:30] = np.random.default_rng(3).integers(-254, 255, (10, 256))
    weight[20:30, ::32] = 254
    layer = QuantizedFullyConnected(weight, format=name)
    np.testing.assert_array_equal(stored(layer), gguf.quantize(weight, kind(name)), strict=True)


@pytest.mark.parametrize("dtype", [np.float32, np.float16, ml_dtypes.bfloat16])
def test_floats_become_int8_with_a_scale_for_each_output(dtype):
    weight = normal(5, 33).astype(dtype)
    weight[0] = 0
    layer = QuantizedFullyConnected(weight)
    floats = weight.astype(np.float32)
    scale = np.maximum(np.abs(floats).max(axis=1) / 127, np.finfo(np.float32).tiny)
    np.testing.assert_array_equal(stored(layer, "weight_scale"), scale, strict=True)
    np.testing.assert_array_equal(stored(layer), np.rint(floats / scale[:, None]))


def test_a_tensor_of_a_gguf_file(tmp_path):
    blocks = random_blocks("q6_k", 3, 256)
    writer = gguf.GGUFWriter(tmp_path / "model.gguf", "llama")
    writer.add_tensor("output.weight", blocks, raw_dtype=kind("q6_k"))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    (tensor,) = gguf.GGUFReader(tmp_path / "model.gguf").tensors
    layer = QuantizedFullyConnected.from_blocks(tensor.data, tensor.tensor_type.name)
    np.testing.assert_array_equal(stored(layer), blocks)


@pytest.mark.parametrize("name", SCALES)
def test_a_layer_keeps_no_second_copy_and_stores_every_bit(name):
    blocks = random_blocks(name, 301, 1024)
    tracemalloc.start()
    layer = QuantizedFullyConnected.from_blocks(blocks, name)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < blocks.nbytes / 10
    data = pickle.dumps(layer)
    assert blocks.tobytes() in data and len(data) < blocks.nbytes + 1000


BYTES, INT8, FLOATS = np.zeros((2, 36), np.uint8), np.ones((2, 4), np.int8), normal(2, 256)
from_blocks = QuantizedFullyConnected.from_blocks


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: from_blocks(BYTES, "q8_0"), ValueError, "whole blocks of 34 bytes.*not 36"),
        (lambda: from_blocks(BYTES, "q5_0"), ValueError, "format must be"),
        (lambda: from_blocks(BYTES[:0], "q4_0"), ValueError, "no 0"),
        (lambda: from_blocks(~BYTES, "q4_0"), ValueError, "scale is not finite"),
        (lambda: from_blocks(FLOATS, "q4_0"), TypeError, "blocks must be.*uint8"),
        (lambda: from_blocks(BYTES, "q4_0", weight_scale=1), TypeError, "weight_scale must be"),
        (lambda: from_blocks(BYTES, "q4_0", [1, 2, 3]), ValueError, "bias must be"),
        (lambda: from_blocks(BYTES, "q4_0")(FLOATS), ValueError, "64 channels"),
        (lambda: from_blocks(INT8, "int8"), TypeError, "weight_scale must be"),
        (lambda: from_blocks(INT8, "int8", weight_scale=[1, 0]), ValueError, "above 0"),
        (lambda: from_blocks(INT8, "int8", weight_scale=[1, 1, 1]), ValueError, "one value or 2"),
        (lambda: QuantizedFullyConnected(FLOATS[:, :40], format="q4_0"), ValueError, "32 weights"),
        (lambda: QuantizedFullyConnected(FLOATS, format="q4_k"), ValueError, "that are floats"),
        (lambda: QuantizedFullyConnected(FLOATS * np.nan), ValueError, "not finite"),
        (lambda: QuantizedFullyConnected(FLOATS * 1e7, format="q8_0"), ValueError, "too large"),
        (lambda: QuantizedFullyConnected(normal(1, 65537)), ValueError, "at most 65536"),
    ],
)
def test_bad_arguments_are_named(call, error, message):
    with pytest.raises(error, match=message):
        call()
