"""tanh on [0, 9) as 32 quartics. The pieces cut each octave of 1 + x/0.6 into eight."""

from array import array
from decimal import Decimal

from codegen.templates import f32
from tables import Array, fit_polynomial

PIECES = 32
DEGREE = 4


def _tanh(x: Decimal) -> Decimal:
    return 1 - 2 / ((2 * x).exp() + 1)


def _start(piece: int) -> Decimal:
    return Decimal("0.6") * ((1 << piece // 8) * (1 + Decimal(piece % 8) / 8) - 1)


def _quartic(piece: int) -> list[float]:
    low, high = _start(piece), _start(piece + 1)
    if piece == 0:
        # Starting with exactly x keeps the relative error small down to zero.
        return [0, 1, *fit_polynomial(lambda x: (_tanh(x) - x) / (x * x), low, high, DEGREE - 2)]
    if piece == PIECES - 1:
        return [1.0] + [0.0] * DEGREE
    # Rounds one coefficient at a time, highest first, so that the lower ones absorb its error.
    rounded = [Decimal(0)] * (DEGREE + 1)

    def residual(x: Decimal) -> Decimal:
        return _tanh(x) - sum(c * x**k for k, c in enumerate(rounded))

    for k in range(DEGREE, -1, -1):
        rounded[k] = Decimal(array("f", fit_polynomial(residual, low, high, k))[k])
    return [float(c) for c in rounded]


def arrays() -> list[Array]:
    quartics = [_quartic(piece) for piece in range(PIECES)]
    return [
        Array(
            "The coefficient of x^k in piece i is at 32·k + i.",
            "float",
            "quern_tanh_pieces",
            [f32(quartic[k]) for k in range(DEGREE + 1) for quartic in quartics],
        )
    ]
