"""The heat map: a cell for each case of the sweep, whose work is named "row: column at side"."""

import math
from itertools import groupby

from performance.chart import FAINT, LOST, WON, text
from performance.record import Row

SWEEP = "xnnpack_sweep"
LEFT, TOP, WIDTH, HEIGHT = 200, 84, 40, 22
# The ratios that get the full colours. Losses get theirs sooner, so that they stand out.
WORST, BEST = 0.5, 4.0


def colour(ratio: float) -> str:
    """White at 1×, and deeper with the ratio's logarithm."""
    full, end = (WON, BEST) if ratio >= 1 else (LOST, WORST)
    depth = 0.8 * min(math.log(ratio) / math.log(end), 1)
    return "#" + bytes(round(255 + depth * (x - 255)) for x in bytes.fromhex(full[1:])).hex()


def draw(rows: list[Row]) -> str:
    cells = {tuple(row.work.split(": ")): row.ratio for row in rows}
    lines = list(dict.fromkeys(line for line, _ in cells))
    columns = sorted({column for _, column in cells}, key=lambda column: int(column.split()[0]))
    lefts = {column: LEFT + WIDTH * index for index, column in enumerate(columns)}
    tops = {line: TOP + HEIGHT * index for index, line in enumerate(lines)}
    title = f"Quern's speed over {rows[0].peer}'s: red is slower, and blue faster."
    shapes = [
        '<rect width="100%" height="100%" fill="white"/>',
        text(10, 20, f"{title} Empty cells were not timed."),
        text(LEFT - 8, TOP - 30, "Input image", "end", FAINT),
        text(LEFT - 8, TOP - 8, "Input channels", "end", FAINT),
    ]
    for side, group in groupby(columns, key=lambda column: column.split()[-1]):
        edges = [lefts[column] for column in group]
        start, end = edges[0], edges[-1] + WIDTH
        shapes.append(text((start + end) / 2, TOP - 30, side, "middle"))
        shapes.append(f'<path d="M{start + 3} {TOP - 24}H{end - 3}" stroke="{FAINT}"/>')
    shapes += [text(x + WIDTH / 2, TOP - 8, name.split()[0], "middle") for name, x in lefts.items()]
    shapes += [text(LEFT - 8, y + 15, line, "end") for line, y in tops.items()]
    for (line, column), ratio in cells.items():
        x, y = lefts[column], tops[line]
        size = f'width="{WIDTH - 1}" height="{HEIGHT - 1}"'
        shapes.append(f'<rect x="{x}" y="{y}" {size} fill="{colour(ratio)}"/>')
        shapes.append(text(x + WIDTH / 2, y + 15, f"{ratio:.{1 if ratio >= 2 else 2}f}", "middle"))
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{LEFT + WIDTH * len(columns) + 10}"'
        f' height="{TOP + HEIGHT * len(lines) + 10}" font-family="sans-serif" font-size="12">'
    )
    return "\n".join([opening, *shapes, "</svg>\n"])
