"""The exponential, over the range that is left after taking out a power of two."""

from decimal import Decimal

from codegen.templates import f32
from tables import Array, fit_polynomial


def _remainder(r: Decimal) -> Decimal:
    return (r.exp() - 1 - r) / (r * r) if r else Decimal("0.5")


def arrays() -> list[Array]:
    reach = Decimal(2).ln() / 2
    return [
        Array(
            "P, constant first, with exp(r) = 1 + r + r²·P(r) for |r| <= ln(2)/2.",
            "float",
            "quern_exp_polynomial",
            [f32(c) for c in fit_polynomial(_remainder, -reach, reach, 4)],
        )
    ]
