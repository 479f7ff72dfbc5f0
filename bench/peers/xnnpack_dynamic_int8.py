"""Fully connected layers over int8 weights, whose f32 inputs are quantised on the fly."""

import statistics

import numpy as np

import quern
from compare import is_chosen, report
from litert_model import LiteRT, Model
from samples import random_tensor
from xnnpack_timing import Pair, compare

# Inputs, outputs, and the counts of rows. Those of 384 and 1536 are whisper-tiny's.
LAYERS = [
    (384, 384, [1, 1500]),
    (384, 1536, [1, 4, 1500]),
    (1536, 384, [1, 1500]),
    (1024, 1024, [1, 2, 8, 32, 256]),
    (4096, 4096, [1, 16]),
]


def prepare(rows: int, inputs: int, outputs: int) -> Pair:
    x, bias = random_tensor(rows, inputs), random_tensor(outputs)
    weight = np.random.default_rng(0).integers(-127, 128, (outputs, inputs), np.int8)
    scales = np.linspace(1e-3, 2e-3, outputs, dtype=np.float32)
    layer = quern.QuantizedFullyConnected.from_blocks(weight, "int8", bias, weight_scale=scales)
    y = layer(x)
    model = Model()
    output = model.fully_connected(
        model.input(x), weight, bias, scales, asymmetricQuantizeInputs=True
    )
    return lambda: layer(x, out=y), LiteRT(model, [output])


def main() -> None:
    tiny = prepare(1, 2, 2)
    times = []
    for inputs, outputs, counts in LAYERS:
        for rows in counts:
            work = f"Fully connected, dynamic int8, {inputs}→{outputs}, batch {rows}"
            if is_chosen(work):
                # The two round their inputs to different grids.
                times.append(compare(work, prepare(rows, inputs, outputs), tiny, 3e-2, None))
    ours, theirs = map(statistics.geometric_mean, zip(*times, strict=True))
    report(f"Dynamic int8, geometric mean of {len(times)}", "XNNPACK", ours, theirs, 1.15)


if __name__ == "__main__":
    main()
