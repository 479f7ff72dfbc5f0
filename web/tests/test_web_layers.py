"""The layers, against the Python package."""

import gguf
import numpy as np
import pytest
from bridge import Call, assert_close, cases, floats, integers

import quern

IMAGES = floats(2, 9, 12, 6)
ROWS = floats(2, 3, 64)
BYTES = integers(np.int8, 2, 9, 12, 6)
MATRIX = floats(5, 64)
IN = {"input_scale": 0.02, "input_zero_point": -3}
OUT = {"output_scale": 0.5, "output_zero_point": 5}
MEAN = {**IN, "output_scale": 0.01, "output_zero_point": 5}
AB = {"a_scale": 0.2, "a_zero_point": 1, "b_scale": 0.05, "b_zero_point": -7, **OUT}
BIAS = integers(np.int16, 4).astype(np.int32)
Q4_0 = gguf.quantize(MATRIX, gguf.GGMLQuantizationType.Q4_0)
# Bytes under 0x3C keep a block's f16 scales finite.
Q4_K, Q6_K = (integers(np.uint8, 5, size) % 0x3C for size in (144, 210))
KERNEL = floats(4, 6, 3, 3)


@pytest.mark.parametrize(
    ("name", "settings", "run"),
    **cases(
        ("Conv2d", Call(KERNEL), Call(IMAGES[0])),
        (
            "Conv2d",
            Call(KERNEL, bias=floats(4), padding="same", activation="relu6", clamp=(1, None)),
            Call(IMAGES),
        ),
        (
            "Conv2d",
            Call(KERNEL, padding=1, algorithm="winograd43", activation="gelu", residual_last=True),
            Call(IMAGES, residual=floats(2, 9, 12, 4)),
        ),
        (
            "Conv2d",
            Call(
                floats(6, 1, 3, 2), groups=6, stride=(2, 1), dilation=(1, 2), padding=(0, 1, 2, 3)
            ),
            Call(IMAGES),
        ),
        (
            "Conv2d",
            Call(
                KERNEL,
                stride=2,
                padding="same",
                expected_shape=(9, 12),
                activation="prelu",
                activation_parameters=floats(4),
            ),
            Call(IMAGES),
        ),
        ("Conv2d", Call(KERNEL, padding=(2, 0), expected_shape=IMAGES.shape), Call(IMAGES[:0])),
        (
            "Conv1d",
            Call(floats(4, 3, 3), bias=[1, 2, 3, 4], groups=2, stride=2, padding=(2, 0)),
            Call(IMAGES),
        ),
        (
            "Conv1d",
            Call(floats(4, 6, 4), padding="same", dilation=3, activation="relu"),
            Call(IMAGES),
        ),
        (
            "ConvTranspose2d",
            Call(floats(6, 2, 3, 2), groups=2, stride=2, padding=(1, 0), output_padding=(0, 1)),
            Call(IMAGES),
        ),
        ("ConvTranspose2d", Call(floats(6, 2, 2, 6), stride=3, padding="same"), Call(IMAGES)),
        (
            "FullyConnected",
            Call(MATRIX, bias=floats(5), activation="leaky_relu", activation_parameters=0.3),
            Call(ROWS, residual=floats(2, 3, 5)),
        ),
        ("FullyConnected", Call(MATRIX.astype(np.float16)), Call(ROWS[0, 0])),
        ("FullyConnected", Call(MATRIX.astype("bfloat16")), Call(ROWS)),
        (
            "QuantizedFullyConnected",
            Call(MATRIX, bias=floats(5)),
            Call(ROWS, residual=floats(2, 3, 5)),
        ),
        ("QuantizedFullyConnected", Call(MATRIX, format="q8_0", activation="silu"), Call(ROWS)),
        ("QuantizedFullyConnected", Call(Q4_0, format="q4_0"), Call(ROWS)),
        ("QuantizedFullyConnected", Call(Q4_K, format="q4_k"), Call(floats(2, 256))),
        ("QuantizedFullyConnected", Call(Q6_K, format="q6_k"), Call(floats(2, 256))),
        ("QuantizedFullyConnected", Call(integers(np.int8, 5, 64), weight_scale=0.1), Call(ROWS)),
        ("LstmCell", Call(floats(20, 64), floats(20, 5)), Call(ROWS)),
        (
            "LstmCell",
            Call(
                floats(20, 64),
                floats(20, 5),
                bias=floats(20),
                peepholes=floats(15),
                gate_order="iofg",
            ),
            Call(ROWS, state=floats(2, 2, 3, 5)),
        ),
        (
            "Int8Conv2d",
            Call(
                integers(np.int8, 4, 6, 3, 3),
                bias=BIAS,
                weight_scale=floats(4) ** 2 / 9,
                padding=1,
                **IN,
                **OUT,
            ),
            Call(BYTES),
        ),
        (
            "Int8Conv2d",
            Call(
                integers(np.int8, 6, 1, 3, 3),
                weight_scale=0.1,
                groups=6,
                stride=2,
                rounding="fixed",
                clamp=(5, 90),
                **IN,
                **OUT,
            ),
            Call(BYTES),
        ),
        (
            "Int8FullyConnected",
            Call(integers(np.int8, 4, 6), bias=BIAS, weight_scale=0.1, **IN, **OUT),
            Call(BYTES),
        ),
        ("Int8MaxPool2d", Call(2), Call(BYTES)),
        ("Int8MaxPool2d", Call((3, 2), stride=2, padding="same", clamp=(0, 100)), Call(BYTES)),
        ("Int8AveragePool2d", Call(3, padding=1, **MEAN), Call(BYTES)),
        ("Int8AveragePool2d", Call(3, padding=1, count_padding=True, **MEAN), Call(BYTES)),
        ("Int8GlobalAveragePool2d", Call(rounding="fixed", **MEAN), Call(BYTES)),
        ("Int8Add", Call(**AB), Call(BYTES[0, 0, 0], BYTES)),
        ("Int8Multiply", Call(**AB), Call(BYTES, BYTES[:, :1, :1])),
        ("Int8Softmax", Call(**IN), Call(BYTES)),
        ("Int8Table", Call(integers(np.int8, 256)), Call(BYTES)),
    ),
)
def test_operator(js, name, settings, run):
    js.check(name, settings, run, within=0 if name.startswith("Int8") else 2e-5)


Q, K, V = floats(2, 4, 3, 8), floats(1, 2, 5, 8), floats(1, 2, 5, 6)
TABLES = quern.rotary_tables(3, 4)
UNARY = ["relu", "sigmoid", "tanh", "silu", "hardswish", "gelu", "hardsigmoid", "leaky_relu", "exp"]


@pytest.mark.parametrize(
    ("name", "call"),
    **cases(
        *[(name, Call(ROWS * 4)) for name in UNARY],
        ("log", Call(ROWS + 2)),
        ("relu", Call(floats(3, 0))),
        ("gelu", Call(ROWS * 4, approximate="tanh")),
        ("hardsigmoid", Call(ROWS, slope=2.0, offset=0.1)),
        ("leaky_relu", Call(ROWS, slope=0.5)),
        ("prelu", Call(IMAGES, floats(6))),
        ("gated_activation", Call(ROWS, floats(2, 3, 64))),
        ("gated_activation", Call(ROWS, floats(2, 3, 64), activation="relu")),
        ("add", Call(IMAGES, floats(6))),
        ("subtract", Call(2.0, IMAGES)),
        ("multiply", Call(floats(3, 1), floats(2, 1, 4))),
        ("divide", Call(IMAGES, 3.0)),
        ("gemm", Call(floats(2, 1, 3, 4), floats(5, 4, 6))),
        ("gemm", Call(floats(4, 3), floats(2, 6, 4), transpose_a=True, transpose_b=True)),
        ("gemm", Call(floats(3, 0), floats(0, 2))),
        ("softmax", Call(ROWS)),
        ("layer_norm", Call(ROWS / 300)),
        ("layer_norm", Call(ROWS, weight=floats(64), bias=floats(64), eps=0.1)),
        ("rms_norm", Call(ROWS / 300, weight=floats(64))),
        ("attention", Call(Q, K, V)),
        ("attention", Call(Q[0, 0], K[0, 0], V[0, 0], causal=True, scale=0.7)),
        ("attention", Call(Q[:, :, :1], K.astype(np.float16), V.astype(np.float16))),
        ("attention", Call(Q, K, V, mask=floats(2, 1, 3, 5))),
        ("rotary_embedding", Call(Q, *TABLES)),
        ("rotary_embedding", Call(Q[0], *TABLES, interleaved=True)),
        ("max_pool2d", Call(IMAGES, 2)),
        ("max_pool2d", Call(IMAGES, (2, 3), stride=2, ceil_mode=True, dilation=(1, 2))),
        ("average_pool2d", Call(IMAGES, 3, padding=1)),
        ("average_pool2d", Call(IMAGES, 4, stride=(2, 5), padding="same", count_padding=False)),
        ("global_average_pool2d", Call(IMAGES)),
        ("upsample2d", Call(IMAGES, size=(13, 7))),
        ("upsample2d", Call(IMAGES, size=(13, 7), mode="nearest-exact")),
        ("upsample2d", Call(IMAGES, scale_factor=(1.5, 2), mode="bilinear")),
        ("upsample2d", Call(IMAGES, scale_factor=2, mode="bilinear", align_corners=True)),
        ("upsample2d", Call(IMAGES, scale_factor=3, coordinates="asymmetric")),
        ("upsample2d", Call(IMAGES, scale_factor=3, coordinates="half_pixel", rounding="ceil")),
        ("to_nhwc", Call(IMAGES)),
        ("to_nchw", Call(IMAGES)),
        ("quantize", Call(ROWS, 0.01, zero_point=3, rounding="fixed")),
        ("dequantize", Call(BYTES, 0.01, zero_point=3)),
        ("convert", Call(ROWS, "float16")),
        ("convert", Call(BYTES, "uint16", scale=floats(6), offset=50.0, rounding="truncate")),
    ),
)
def test_function(js, name, call):
    js.check(name, call, within=2e-6)


def test_gemm_accumulates(js):
    a, b, c = floats(3, 4), floats(4, 5), floats(3, 5)
    code = "return q.gemm(a, b, { accumulate: true, out: c })"
    assert_close(js(code, a=a, b=b, c=c), a @ b + c, 1e-6)


def test_a_mask_of_bytes(js):
    mask = floats(3, 5) > -0.5
    y = js("return q.attention(x, k, v, { mask })", x=Q, k=K, v=V, mask=mask.astype(np.uint8))
    assert_close(y, quern.attention(Q, K, V, mask), 2e-6)


def test_a_decoder_keeps_its_cache_in_tensors(js):
    """Token by token, with the length before the heads, it gives what one causal call does."""
    x, k, v = floats(6, 4, 8), floats(6, 2, 8), floats(6, 2, 8)
    rows = js(
        """
        const layout = "length_by_heads";
        const [queries, fresh, values] = [x, k, v].map((array) => q.Tensor.from(array));
        const keys = new q.Tensor([100, 2, 8]);
        return Array.from({ length: 6 }, (_, t) => {
          const tables = q.rotaryTables(1, 8, { start: t, base: 50 });
          const out = keys.view([1, 2, 8], t * 16);
          q.rotaryEmbedding(fresh.view([1, 2, 8], t * 16), ...tables, { layout, out });
          const query = q.rotaryEmbedding(queries.view([1, 4, 8], t * 32), ...tables, { layout });
          const seen = [t + 1, 2, 8];
          return q.attention(query, keys.view(seen), values.view(seen), { layout });
        });
        """,
        x=x,
        k=k,
        v=v,
    )
    tables = quern.rotary_tables(6, 8, 50)
    x, k = (quern.rotary_embedding(array.swapaxes(0, 1), *tables) for array in (x, k))
    expected = quern.attention(x, k, v.swapaxes(0, 1), causal=True).swapaxes(0, 1)
    assert_close(np.concatenate(rows), expected, 2e-6)


def test_the_length_before_the_heads(js):
    x, k, v = (np.ascontiguousarray(array.swapaxes(1, 2)) for array in (Q, K, V))
    mask = floats(4, 3, 5)
    code = """
        const layout = "length_by_heads";
        return q.attention(q.rotaryEmbedding(x, ...tables, { layout }), k, v, { layout, mask });
    """
    expected = quern.attention(quern.rotary_embedding(Q, *TABLES), K, V, mask).swapaxes(1, 2)
    assert_close(js(code, x=x, k=k, v=v, mask=mask, tables=TABLES), expected, 2e-6)


def test_a_table_from_a_function(js):
    code = """
        const scales = {
          inputScale: 0.02, inputZeroPoint: -3, outputScale: 0.01, outputZeroPoint: 5 };
        return q.Int8Table.fromFunction(Math.tanh, scales).run(x);
    """
    assert_close(js(code, x=BYTES), quern.Int8Table.from_function(np.tanh, **MEAN)(BYTES))
