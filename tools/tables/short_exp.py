"""The exponential with one term fewer than exp's, for functions that can spare two ULP."""

from decimal import Decimal

from codegen.templates import f32
from tables import Array, interpolate

# Where the error of the best fit that is exact at 0 crosses zero, as shares of the reach.
NODES = ["-0.9634", "-0.6813", "0", "0.6813", "0.9634"]
# The same for a reach from 0 to 1.
FRACTION_NODES = ["0.0952", "0.3146", "0.5868", "0.8317", "0.9804"]


def _slope(r: Decimal) -> Decimal:
    return (r.exp() - 1) / r if r else Decimal(1)


def arrays() -> list[Array]:
    ln2 = Decimal(2).ln()
    slopes = interpolate(_slope, [ln2 / 2 * Decimal(node) for node in NODES])
    fraction = interpolate(lambda r: ln2 * _slope(ln2 * r), list(map(Decimal, FRACTION_NODES)))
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
        Array(
            "The same for r from 0 to 1.",
            "float",
            "quern_fraction_exp2_polynomial",
            [f32(c) for c in fraction],
        ),
    ]
