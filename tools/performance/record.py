"""docs/performance.json, the record of results. The page, chart and headlines are drawn from it."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

RECORD = Path(__file__).parents[2] / "docs/performance.json"
VERSION = 1


@dataclass
class Row:
    """A line that bench/support's compare.h or compare.py prints."""

    work: str
    peer: str
    quern_us: float
    peer_us: float
    ratio: float
    target: float | None = None
    # Of the two amounts, which are times unless a whole table is of memory.
    unit: str = "µs"

    @property
    def is_time(self) -> bool:
        return self.unit == "µs"

    @property
    def is_missed(self) -> bool:
        return self.target is not None and self.ratio < self.target


@dataclass
class Cost:
    what: str
    unit: str
    amount: float
    budget: float


@dataclass
class Machine:
    cpu: str
    cores: int
    isa: str
    quern: str
    compiler: str
    libc: str
    python: str
    # The version of each.
    peers: dict[str, str]


@dataclass
class Record:
    machine: Machine
    costs: list[Cost] = field(default_factory=list)
    # By their programs' names under bench/, as in "peers/fftw_rfft".
    tables: dict[str, list[Row]] = field(default_factory=dict)

    @classmethod
    def load(cls) -> Self:
        stored = json.loads(RECORD.read_text("utf-8"))
        if stored["version"] != VERSION:
            raise ValueError(f"{RECORD} has version {stored['version']}, not {VERSION}")
        return cls(
            Machine(**stored["machine"]),
            [Cost(**cost) for cost in stored["costs"]],
            {name: [Row(**row) for row in rows] for name, rows in stored["tables"].items()},
        )

    def save(self) -> None:
        self.tables = dict(sorted(self.tables.items()))
        text = json.dumps({"version": VERSION, **asdict(self)}, ensure_ascii=False, indent=1)
        RECORD.write_text(text + "\n", "utf-8")

    def tables_in(self, folder: str) -> dict[str, list[Row]]:
        paths = {Path(name): rows for name, rows in self.tables.items()}
        return {path.name: rows for path, rows in paths.items() if path.parent.name == folder}
