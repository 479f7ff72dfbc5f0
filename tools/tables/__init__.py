"""Numeric tables. Each module's `arrays()` gives the contents of one header.

The formulas are evaluated in decimal arithmetic, so that the output does not depend on libm.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal


@dataclass(frozen=True)
class Array:
    comment: str
    type: str
    name: str
    values: list[str]


def fit_polynomial(
    function: Callable[[Decimal], Decimal], low: Decimal, high: Decimal, degree: int
) -> list[float]:
    """Interpolates at Chebyshev's nodes, which is close to minimax. The constant comes first."""
    angles = (math.pi * (i + 0.5) / (degree + 1) for i in range(degree + 1))
    nodes = [(low + high + (high - low) * Decimal(f"{math.cos(a):.6f}")) / 2 for a in angles]
    return interpolate(function, nodes)


def interpolate(function: Callable[[Decimal], Decimal], nodes: list[Decimal]) -> list[float]:
    """The polynomial that meets the function at the nodes. The constant comes first."""
    degree = len(nodes) - 1
    differences = [function(x) for x in nodes]
    for order in range(1, degree + 1):
        for i in range(degree, order - 1, -1):
            differences[i] = (differences[i] - differences[i - 1]) / (nodes[i] - nodes[i - order])
    coefficients: list[Decimal] = []
    for node, difference in zip(reversed(nodes), reversed(differences), strict=True):
        shifted = [difference, *coefficients]
        padded = [*coefficients, Decimal(0)]
        coefficients = [a - node * b for a, b in zip(shifted, padded, strict=True)]
    return [float(c) for c in coefficients]
