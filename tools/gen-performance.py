#!/usr/bin/env python3
"""Draws docs/performance.md, its chart and the README's headlines from docs/performance.json."""

from codegen import outputs
from performance import chart, headlines, page
from performance.record import Record


def generate() -> outputs.Outputs:
    record = Record.load()
    readme = (outputs.ROOT / "README.md").read_text("utf-8")
    return {
        "docs/performance.md": page.render(record),
        "docs/performance.svg": chart.draw(record.tables_in("peers")),
        "README.md": headlines.rewrite(readme, record),
    }


if __name__ == "__main__":
    outputs.run(__doc__, generate, owned=[])
