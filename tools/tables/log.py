"""The logarithm, over the range that is left after taking out a power of two."""

from decimal import Decimal

from codegen.templates import f32
from tables import Array, fit_polynomial


def _remainder(r: Decimal) -> Decimal:
    return ((1 + r).ln() - r) / (r * r)


def arrays() -> list[Array]:
    return [
        Array(
            "P, constant first, with ln(1 + r) = r + r²·P(r) for r from −1/4 to 1/2.",
            "float",
            "quern_log_polynomial",
            [f32(c) for c in fit_polynomial(_remainder, Decimal("-0.25"), Decimal("0.5"), 8)],
        )
    ]
