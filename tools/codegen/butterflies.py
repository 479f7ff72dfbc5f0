"""Straight-line C for a short complex transform, on the type vc32.

A product with a constant is never written out. Each value carries a pending factor instead, which
the next sum takes in as a multiply-add. Every output has input 0 as a term, whose factor is 1, so
none is left at the end.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial, reduce

from codegen.templates import f32


@dataclass(frozen=True)
class Real:
    """A C expression times a constant."""

    text: str
    factor: float = 1

    def times(self, constant: float) -> "Real":
        return Real(self.text, round(self.factor * constant, 14))


@dataclass(frozen=True)
class Complex:
    re: Real
    im: Real

    def times(self, constant: float) -> "Complex":
        return Complex(self.re.times(constant), self.im.times(constant))

    def times_i(self) -> "Complex":
        return Complex(self.im.times(-1), self.re)


# Values are loaded at their first use and stored once they are ready, to keep few of them live.
Input = Callable[[], Complex]
Outputs = Iterator[tuple[int, Complex]]


class Writer:
    def __init__(self, by_lane: bool) -> None:
        self.lines: list[str] = []
        self.by_lane = by_lane
        self.constants: list[str] = []

    def name(self, kind: str, text: str) -> str:
        self.lines.append(f"const {kind} t{len(self.lines)} = {text};")
        return f"t{len(self.lines) - 1}"

    def add(self, a: Real, b: Real) -> Real:
        # The result keeps a's factor. Unless one is 1, the larger keeps the ratio small.
        a, b = sorted((a, b), key=lambda x: (x.factor != 1, -abs(x.factor)))
        if b.factor == 0:
            return a
        ratio = round(b.factor / a.factor, 12)
        if abs(ratio) == 1:
            text = f"vf32_{'add' if ratio > 0 else 'sub'}({a.text}, {b.text})"
        elif self.by_lane:
            if f32(ratio) not in self.constants:
                self.constants.append(f32(ratio))
            quad, lane = divmod(self.constants.index(f32(ratio)), 4)
            text = f"vf32_madd_lane({b.text}, quad{quad}, {lane}, {a.text})"
        else:
            constant = f"vf32_splat({f32(abs(ratio))})"
            text = f"vf32_{'madd' if ratio > 0 else 'nmadd'}({constant}, {b.text}, {a.text})"
        return Real(self.name("vf32", text), a.factor)

    def sum(self, a: Complex, b: Complex) -> Complex:
        return Complex(self.add(a.re, b.re), self.add(a.im, b.im))

    def sum_and_difference(self, a: Complex, b: Complex) -> tuple[Complex, Complex]:
        return self.sum(a, b), self.sum(a, b.times(-1))

    def rotate(self, x: Complex, turns: float) -> Complex:
        angle = 2 * math.pi * turns
        return self.sum(x.times(math.cos(angle)), x.times_i().times(math.sin(angle)))

    def odd_prime(self, inputs: list[Input]) -> Outputs:
        size, first = len(inputs), inputs[0]()
        halves = range(1, size // 2 + 1)
        folds = [self.sum_and_difference(inputs[n](), inputs[size - n]()) for n in halves]
        yield 0, reduce(self.sum, (total for total, _ in folds), first)
        for k in halves:
            angles = [2 * math.pi * n * k / size for n in halves]
            terms = list(zip(folds, angles, strict=True))
            even = reduce(self.sum, (fold[0].times(math.cos(a)) for fold, a in terms), first)
            odd = reduce(self.sum, (fold[1].times(math.sin(a)) for fold, a in terms))
            high, low = self.sum_and_difference(even, odd.times_i())
            yield from ((k, low), (size - k, high))

    def transform(self, inputs: list[Input]) -> Outputs:
        size = len(inputs)
        p = next((p for p in (4, 2, 3, 5) if size % p == 0 and p < size), size)
        if size == 1:
            yield 0, inputs[0]()
        elif size == 2:
            yield from enumerate(self.sum_and_difference(inputs[0](), inputs[1]()))
        elif p == size:
            yield from self.odd_prime(inputs)
        else:
            yield from self.composite(inputs, p, size // p)

    def composite(self, inputs: list[Input], p: int, q: int) -> Outputs:
        """q transforms of size p, and then p of size q. If the two share no factor, Good's index
        map leaves no rotations between them."""
        size, coprime = p * q, math.gcd(p, q) == 1
        step = p if coprime else 1
        columns = [
            dict(self.transform([inputs[(q * y + step * x) % size] for y in range(p)]))
            for x in range(q)
        ]
        for y in range(p):
            row: list[Input] = [
                partial(self.rotate, column[y], 0 if coprime else -x * y / size)
                for x, column in enumerate(columns)
            ]
            places = {k % q if coprime else k // p: k for k in range(y, size, p)}
            yield from ((places[j], value) for j, value in self.transform(row))


def load_quads(constants: list[str]) -> Iterator[str]:
    """GCC must not see the values, or it gives each a register of its own again."""
    if constants:
        count = math.ceil(len(constants) / 4)
        yield f"static const float table[{4 * count}] = {{{', '.join(constants)}}};"
        yield 'const float* constants = table; __asm__("" : "+r"(constants));'
        yield from (f"const vf32 quad{i} = vf32_load(constants + {4 * i});" for i in range(count))


def butterfly(
    size: int, load: Callable[[int], str], store: Callable[[int, str], str], by_lane: bool = False
) -> str:
    """load(n) is input n, and store(k, value) the statement that takes output k. `by_lane` keeps
    four constants in a register, for the same bits."""
    writer = Writer(by_lane)

    def read(n: int) -> Complex:
        name = writer.name("vc32", load(n).strip())
        return Complex(Real(f"{name}.re"), Real(f"{name}.im"))

    for k, value in writer.transform([partial(read, n) for n in range(size)]):
        assert value.re.factor == value.im.factor == 1
        writer.lines.append(store(k, f"(vc32){{{value.re.text}, {value.im.text}}}").strip())
    return "\n".join([*load_quads(writer.constants), *writer.lines])
