"""The tail of the normal distribution, Φ(−a), whose eighth root is near to a polynomial."""

from decimal import Decimal

from codegen.templates import f32
from tables import Array, interpolate
from tables.erf import erf_over_x

# Where the error of the best fit to a·Φ(−a) crosses zero. They thin out as the tail does.
NODES = ["0.17", "0.51", "1.01", "1.54", "2.10", "2.72", "3.43", "4.30"]


def _root_of_tail(a: Decimal) -> Decimal:
    x = a / Decimal(2).sqrt()
    return ((1 - x * erf_over_x(x * x)) / 2).sqrt().sqrt().sqrt()


def arrays() -> list[Array]:
    start = _root_of_tail(Decimal("1e-30"))
    slopes = interpolate(lambda a: (_root_of_tail(a) - start) / a, [Decimal(a) for a in NODES])
    return [
        Array(
            "P, constant first, with Φ(−a) = (2^(−1/8) + a·P(a))⁸ for a from 0 to 6.",
            "float",
            "quern_gelu_polynomial",
            [f32(c) for c in slopes],
        )
    ]
