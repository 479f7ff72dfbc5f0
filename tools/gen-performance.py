#!/usr/bin/env python3
"""Draws docs/performance.md, its charts and the README's headlines from docs/performance.json."""

from codegen import outputs
from performance import chart, headlines, heat_map, page
from performance.record import Record


def generate() -> outputs.Outputs:
    record = Record.load()
    readme = (outputs.ROOT / "README.md").read_text("utf-8")
    peers = record.tables_in("peers")
    files: outputs.Outputs = {
        "docs/performance.md": page.render(record),
        "docs/performance.svg": chart.draw(peers),
        "README.md": headlines.rewrite(readme, record),
    }
    if heat_map.SWEEP in peers:
        files["docs/heat-map.svg"] = heat_map.draw(peers[heat_map.SWEEP])
    return files


if __name__ == "__main__":
    outputs.run(__doc__, generate, owned=[])
