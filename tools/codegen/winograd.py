"""Straight-line C for Winograd's F(m, 3) transforms, derived from their interpolation points.

A tile of m outputs uses infinity and the first m + 1 of POINTS. The sets are nested and the weights
are left unscaled, so a short tile at an edge can use a part of a full tile's weights.

With M(x) the product of (x − p) over the finite points, the input transform's row for p holds the
coefficients of M(x)/(x − p), and its row for infinity those of M(x). Output i is the sum of
p^i/M'(p) times the product at p, and the last output also takes the product at infinity.
"""

import math
from fractions import Fraction

from codegen.templates import f32

POINTS = [Fraction(p) for p in ("0", "1", "-1", "2", "-2", "1/2", "-1/2")]

Terms = list[tuple[Fraction, str]]


def _polynomial(roots: list[Fraction]) -> list[Fraction]:
    coefficients = [Fraction(1)]
    for root in roots:
        pairs = zip([Fraction(0), *coefficients], [*coefficients, Fraction(0)], strict=True)
        coefficients = [Fraction(a - root * b) for a, b in pairs]
    return coefficients


def _sum(terms: Terms) -> str:
    """A linear combination that starts from a term which needs no multiply, if there is one."""
    (factor, text), *rest = sorted((t for t in terms if t[0]), key=lambda term: term[0] != 1)
    if factor != 1:
        text = f"vf32_mul({text}, vf32_splat({f32(float(factor))}))"
    for factor, name in rest:
        if abs(factor) == 1:
            text = f"vf32_{'add' if factor > 0 else 'sub'}({text}, {name})"
        else:
            text = f"vf32_madd({name}, vf32_splat({f32(float(factor))}), {text})"
    return text


def _dot(coefficients: list[Fraction], shift: int = 0) -> str:
    return _sum([(c, f"in[{i + shift}]") for i, c in enumerate(coefficients)])


def input_transform(size: int) -> list[str]:
    """Statements from in[size + 2] to out[size + 2]."""
    points = POINTS[: size + 1]
    lines = [f"out[0] = {_dot(_polynomial(points))};"]
    for i, p in enumerate(points, 1):
        shared = _polynomial([q for q in points if abs(q) != abs(p)])
        if p == 0 or -p not in points:
            lines.append(f"out[{i}] = {_dot(shared)};")
        elif p > 0:
            # The rows of p and −p are (x + p) and (x − p) times one polynomial.
            lines.append(f"const vf32 low{i} = {_dot(shared)};")
            lines.append(f"const vf32 high{i} = {_dot(shared, 1)};")
            for index, q in ((i, p), (i + 1, -p)):
                lines.append(f"out[{index}] = {_sum([(Fraction(1), f'high{i}'), (q, f'low{i}')])};")
    return lines


def output_transform(size: int) -> list[str]:
    """Statements from in[size + 2] to out[size]."""
    points = POINTS[: size + 1]
    scale = {p: Fraction(1) / math.prod(p - q for q in points if q != p) for p in points}
    lines = []
    rows: list[Terms] = [[] for _ in range(size)]
    rows[-1].append((Fraction(1), "in[0]"))
    for i, p in enumerate(points, 1):
        even = odd = f"in[{i}]"
        if p != 0 and scale.get(-p) == scale[p]:
            if p < 0:
                continue
            even, odd = f"sum{i}", f"difference{i}"
            lines.append(f"const vf32 {even} = vf32_add(in[{i}], in[{i + 1}]);")
            lines.append(f"const vf32 {odd} = vf32_sub(in[{i}], in[{i + 1}]);")
        for power, row in enumerate(rows):
            row.append((p**power * scale[p], odd if power % 2 else even))
    return lines + [f"out[{i}] = {_sum(row)};" for i, row in enumerate(rows)]
