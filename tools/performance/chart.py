"""The chart: a line for each comparison and peer, with a dot for each case, on a log scale."""

import math
from collections import defaultdict
from html import escape

from performance.headlines import span
from performance.record import Row

WIDTH, LEFT, RIGHT, TOP, LINE = 900, 440, 800, 56, 22
WON, LOST, GRID, FAINT = "#1f6fb2", "#d1461f", "#dddddd", "#666666"


def text(x: float, y: float, words: str, anchor: str = "start", colour: str = "#111111") -> str:
    return (
        f'<text x="{x:.0f}" y="{y}" text-anchor="{anchor}" fill="{colour}">{escape(words)}</text>'
    )


def draw(tables: dict[str, list[Row]]) -> str:
    lines: dict[tuple[str, str], list[float]] = defaultdict(list)
    for name, rows in sorted(tables.items()):
        for row in rows:
            if row.is_time:
                lines[name, row.peer].append(row.ratio)
    every = [0.5, 2.0, *(ratio for ratios in lines.values() for ratio in ratios)]
    low, high = math.floor(math.log2(min(every))), math.ceil(math.log2(max(every)))
    bottom = TOP + LINE * len(lines)

    def position(ratio: float) -> float:
        return LEFT + (RIGHT - LEFT) * (math.log2(ratio) - low) / (high - low)

    shapes = [
        '<rect width="100%" height="100%" fill="white"/>',
        text(
            10, 20, "Quern's speed over the peer's. Each dot is a case; those left of 1× are lost."
        ),
    ]
    for power in range(low, high + 1):
        x = position(2**power)
        shapes.append(
            f'<path d="M{x:.0f} {TOP - 6}V{bottom}" stroke="{GRID if power else FAINT}"/>'
        )
        shapes.append(text(x, TOP - 12, f"{2**power:g}×", "middle"))
    previous = ""
    for index, ((name, peer), ratios) in enumerate(lines.items()):
        y = TOP + LINE * index + 15
        if name != previous:
            shapes.append(f'<path d="M10 {y - 15}H{WIDTH - 10}" stroke="{GRID}"/>')
            shapes.append(text(10, y, name))
        previous = name
        label = peer if len(peer) <= 40 else peer[:39] + "…"
        shapes.append(text(LEFT - 12, y, label, "end", FAINT))
        shapes += [
            f'<circle cx="{position(ratio):.1f}" cy="{y - 4}" r="4" fill-opacity="0.65"'
            f' fill="{WON if ratio >= 1 else LOST}"/>'
            for ratio in ratios
        ]
        shapes.append(text(WIDTH - 10, y, span(ratios), "end"))
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 10}"'
        ' font-family="sans-serif" font-size="12">'
    )
    return "\n".join([opening, *shapes, "</svg>\n"])
