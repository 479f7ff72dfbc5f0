"""Fully connected layers of 1 to 8 rows, with weights from the L1 cache out to memory."""

import quern
from compare import is_chosen
from litert_model import LiteRT, Model
from samples import random_tensor
from xnnpack_timing import Pair, compare

# Inputs, outputs, and the counts of rows.
LAYERS = [
    (128, 128, [1, 4]),
    (256, 256, [1, 2, 8]),
    (384, 1536, [1, 4]),
    (512, 1000, [1, 3]),
    (1024, 1024, [1, 2, 3, 4, 5, 6, 7, 8]),
    (1531, 577, [1, 5]),
    (4096, 4096, [1, 2, 4, 8]),
]


def prepare(rows: int, inputs: int, outputs: int) -> Pair:
    x, bias = random_tensor(rows, inputs), random_tensor(outputs)
    weight = random_tensor(outputs, inputs)
    layer = quern.FullyConnected(weight, bias)
    y = layer(x)
    model = Model()
    output = model.fully_connected(model.input(x), weight, bias)
    return lambda: layer(x, out=y), LiteRT(model, [output])


def main() -> None:
    tiny = prepare(1, 1, 1)
    for inputs, outputs, counts in LAYERS:
        for rows in counts:
            size = f"{4 * inputs * outputs / 1e6:.2g} MB"
            work = f"Fully connected, {inputs}→{outputs} ({size}), batch {rows}"
            if is_chosen(work):
                compare(work, prepare(rows, inputs, outputs), tiny, 1e-5, 1)


if __name__ == "__main__":
    main()
