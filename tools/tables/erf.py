"""The error function, in two pieces that meet at 1."""

import math
from decimal import Decimal

from codegen.templates import f32
from tables import Array, fit_polynomial


def erf_over_x(square: Decimal) -> Decimal:
    """Maclaurin's series, in x²."""
    terms = ((-square) ** n / (math.factorial(n) * (2 * n + 1)) for n in range(1, 100))
    return (1 + sum(terms)) * 2 / Decimal(math.pi).sqrt()


def _root_of_tail(t: Decimal) -> Decimal:
    x = t + 1
    return (1 - x * erf_over_x(x * x)).sqrt().sqrt()


def arrays() -> list[Array]:
    near = fit_polynomial(lambda square: erf_over_x(square) - 1, Decimal(0), Decimal(1), 6)
    far = fit_polynomial(_root_of_tail, Decimal(0), Decimal(3), 10)
    return [
        Array(
            "P, constant first, with erf(x) = x + x·P(x²) for |x| <= 1.",
            "float",
            "quern_erf_near_polynomial",
            [f32(c) for c in near],
        ),
        Array(
            "Q, constant first, with erf(x) = 1 − Q(x − 1)⁴ for x from 1 to 4.",
            "float",
            "quern_erf_far_polynomial",
            [f32(c) for c in far],
        ),
    ]
