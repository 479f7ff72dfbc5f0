"""The exponential with one term fewer than exp's, for functions that can spare two ULP."""

from decimal import Decimal

from codegen.templates import f32
from tables import Array, interpolate

# Where the error of the best fit that is exact at 0 crosses zero, as shares of the reach.
NODES = ["-0.9634", "-0.6813", "0", "0.6813", "0.9634"]


def _slope(r: Decimal) -> Decimal:
    return (r.exp() - 1) / r if r else Decimal(1)


def arrays() -> list[Array]:
    ln2 = Decimal(2).ln()
    slopes = interpolate(_slope, [ln2 / 2 * Decimal(node) for node in NODES])
    return [
        Array(
            "P, constant first, with exp(r) = 1 + r·P(r) for |r| <= ln(2)/2.",
            "float",
            "quern_short_exp_polynomial",
            [f32(c) for c in slopes],
        ),
        Array(
            "P, constant first, with 2^r = 1 + r·P(r) for |r| <= 1/2.",
            "float",
            "quern_short_exp2_polynomial",
            [f32(c * float(ln2**power)) for power, c in enumerate(slopes, 1)],
        ),
    ]
