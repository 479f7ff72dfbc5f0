"""The fixed-point logarithm's correction to a straight line."""

from decimal import Decimal

from tables import Array


def _correction(i: int) -> int:
    fraction = Decimal(i) / 128
    return round(65536 * ((1 + fraction).ln() / Decimal(2).ln() - fraction))


def arrays() -> list[Array]:
    table = [_correction(i) for i in range(129)]
    pairs = [table[i] | (table[i + 1] - table[i]) % 65536 << 16 for i in range(128)]
    return [
        Array(
            "T[i] = round(65536·(log2(1 + i/128) − i/128)).",
            "uint16_t",
            "quern_vlog_table",
            [str(t) for t in table],
        ),
        Array(
            "T[i] in the low half, and the signed T[i+1] − T[i] in the high half.",
            "uint32_t",
            "quern_vlog_pairs",
            [f"0x{pair:08X}" for pair in pairs],
        ),
    ]
