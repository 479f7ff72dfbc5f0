"""A shorter exponential than exp's, for results that are then divided by their sum."""

from decimal import Decimal

from codegen.templates import f32
from tables import Array, interpolate

# Where the error of the best fit that is exact at 0 crosses zero, as shares of the reach.
NODES = ["-0.9634", "-0.6813", "0", "0.6813", "0.9634"]


def _slope(r: Decimal) -> Decimal:
    return (r.exp() - 1) / r if r else Decimal(1)


def arrays() -> list[Array]:
    reach = Decimal(2).ln() / 2
    return [
        Array(
            "P, constant first, with exp(r) = 1 + r·P(r) within 2^-22 for |r| <= ln(2)/2.",
            "float",
            "quern_softmax_polynomial",
            [f32(c) for c in interpolate(_slope, [reach * Decimal(node) for node in NODES])],
        )
    ]
