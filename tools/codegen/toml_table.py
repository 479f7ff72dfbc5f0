"""Reads TOML, and stops the generator at a mistake, saying where it is and what would be right."""

import difflib
import sys
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NoReturn, TypeVar

from codegen.outputs import ROOT

T = TypeVar("T")

_KINDS = {
    str: "a string",
    int: "an integer",
    bool: "true or false",
    list: "a list",
    dict: "a table",
}


@dataclass(frozen=True)
class Table:
    place: str
    entries: dict[str, Any]

    @staticmethod
    def read(path: str) -> "Table":
        try:
            return Table(path, tomllib.loads((ROOT / path).read_text("utf-8")))
        except tomllib.TOMLDecodeError as error:
            sys.exit(f"{path}: {error}")

    def fail(self, message: str) -> NoReturn:
        sys.exit(f"{self.place}: {message}")

    def choose(self, what: str, name: str, choices: Mapping[str, T]) -> T:
        if name not in choices:
            close = difflib.get_close_matches(name, list(choices), 1)
            hint = f"Did you mean `{close[0]}`?" if close else f"There are: {', '.join(choices)}."
            self.fail(f"`{name}` is no {what}. {hint}")
        return choices[name]

    def allow(self, keys: Iterable[str]) -> None:
        known = dict.fromkeys(keys)
        for key in self.entries:
            self.choose("key here", key, known)

    def get(self, key: str, kind: type[T], default: T | None = None) -> T:
        """The key is required unless it has a default."""
        value = self.entries.get(key, default)
        if value is None:
            self.fail(f"`{key}` is missing")
        if not isinstance(value, kind):
            self.fail(f"`{key}` must be {_KINDS[kind]}, not {value!r}")
        return value

    def choose_each(self, key: str, what: str, choices: Mapping[str, T]) -> list[T]:
        """What an optional list of names stands for."""
        return [self.choose(what, str(name), choices) for name in self.get(key, list, [])]

    def tables(self, key: str) -> dict[str, "Table"]:
        """The tables inside an optional table."""
        outer = Table(f"{self.place}, {key}", self.get(key, dict, {}))
        return {n: Table(f"{outer.place}.{n}", outer.get(n, dict)) for n in outer.entries}

    def check_file(self, key: str, path: str) -> str:
        if not (ROOT / path).is_file():
            self.fail(f"`{key}` leads to {path}, which does not exist")
        return path
