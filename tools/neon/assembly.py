"""Finds the loops in GCC's AArch64 assembly, from the flow graph that -dA writes beside it."""

import re
import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

COMPILER = "aarch64-linux-gnu-gcc"
# Those of the library's options that change its loops.
OPTIONS = ["-std=c11", "-O2", "-fPIC", "-fno-math-errno", "-ffp-contract=off"]

FUNCTION = re.compile(r"^\t\.type\t([\w.]+), %function\n(.*?)^\t\.size", re.MULTILINE | re.DOTALL)
BLOCK = re.compile(r"^// BLOCK (\d+)", re.MULTILINE)
INSTRUCTION = re.compile(r"^\t[a-z].*", re.MULTILINE)
SUCCESSORS = re.compile(r"^// SUCC:(.*)", re.MULTILINE)
EDGE = re.compile(r" (\d+) \[(always|never|[\d.]+)")
# Captures the register's first letter. GCC marks a spill slot with %sfp.
FRAME_ACCESS = re.compile(r"^\t(?:ld|st)\w*\t(?=.*(?:%sfp|\[sp(?:, -?\d+)?\]))(.)")
ARITHMETIC = re.compile(
    r"^\t(?:f(?:ml[as]|mul|add|sub|m(?:ax|in)|div)|[su](?:dot|mmla|mull|mlal|adalp)2?|mla|mul)\tv"
)


@dataclass(frozen=True)
class Block:
    instructions: list[str]
    # The percentage of each way out, as GCC guesses it or as __builtin_expect says.
    successors: dict[int, float]


Graph = dict[int, Block]


@dataclass(frozen=True)
class Loop:
    function: str
    # On every path, rare ones included.
    instructions: list[str]
    # Once round, through the most arithmetic and then by the likeliest branches.
    turn: list[str]

    @property
    def arithmetic(self) -> int:
        return count_arithmetic(self.turn)

    @property
    def spills(self) -> int:
        """The loads and stores of spilt vectors. Where there is arithmetic, an array or a struct
        that GCC leaves in the frame is no better."""
        return sum(
            register not in "xw" and ("%sfp" in line or self.arithmetic != 0)
            for register, line in self._frame_accesses()
        )

    @property
    def integer_spills(self) -> int:
        return sum(register in "xw" for register, _ in self._frame_accesses())

    def _frame_accesses(self) -> Iterator[tuple[str, str]]:
        return ((at[1], line) for line in self.instructions if (at := FRAME_ACCESS.match(line)))


def count_arithmetic(instructions: list[str]) -> int:
    return sum(ARITHMETIC.match(line) is not None for line in instructions)


def read_graph(body: str) -> Graph:
    graph = {}
    _, *parts = BLOCK.split(body)
    for number, text in zip(parts[::2], parts[1::2], strict=True):
        edges = EDGE.findall("".join(SUCCESSORS.findall(text)))
        graph[int(number)] = Block(
            INSTRUCTION.findall(text),
            {int(to): float({"always": 100, "never": 0}.get(odds, odds)) for to, odds in edges},
        )
    return graph


def reachable(graph: Graph, start: int, within: set[int]) -> set[int]:
    """The blocks that follow `start`, which is among them only if it is on a cycle."""
    seen: set[int] = set()
    waiting = [start]
    while waiting:
        fresh = (graph[waiting.pop()].successors.keys() & within) - seen
        seen |= fresh
        waiting += fresh
    return seen


def cycles(graph: Graph, within: set[int]) -> list[set[int]]:
    """The strongly connected components that have a cycle."""
    reach = {block: reachable(graph, block, within) for block in within}
    found: list[set[int]] = []
    for start in sorted(within):
        if start in reach[start] and not any(start in blocks for blocks in found):
            found.append({block for block in reach[start] if start in reach[block]})
    return found


def turns(graph: Graph, blocks: set[int], path: list[int]) -> Iterator[list[int]]:
    """The ways on from `path` back to its start, the likeliest branches first."""
    ways = graph[path[-1]].successors
    for to in sorted(ways.keys() & blocks, key=lambda to: (-ways[to], to)):
        if to == path[0]:
            yield path
        elif to not in path:
            yield from turns(graph, blocks, [*path, to])


def instructions_of(graph: Graph, blocks: Iterable[int]) -> list[str]:
    return [line for block in blocks for line in graph[block].instructions]


def inner_loops(function: str, graph: Graph, within: set[int]) -> Iterator[Loop]:
    """A loop is an inner one unless a loop within it does vector arithmetic. So one that only
    prefetches or copies does not hide the loop around it."""
    for blocks in cycles(graph, within):
        entries = {to for block in graph.keys() - blocks for to in graph[block].successors}
        nested = list(inner_loops(function, graph, blocks - {min(entries & blocks or blocks)}))
        yield from nested
        work = {block: count_arithmetic(graph[block].instructions) for block in sorted(blocks)}
        if not nested or (any(work.values()) and not any(loop.arithmetic for loop in nested)):
            start = max(work, key=work.__getitem__)
            turn = instructions_of(graph, next(turns(graph, blocks, [start])))
            yield Loop(function, instructions_of(graph, sorted(blocks)), turn)


def inner_loops_of(source: Path) -> list[Loop]:
    command = [COMPILER, *OPTIONS, "-fverbose-asm", "-dA", "-I.", "-Iinclude", "-S", "-o", "-"]
    loops: list[Loop] = []
    for function, body in FUNCTION.findall(subprocess.check_output([*command, source], text=True)):
        graph = read_graph(body)
        loops += inner_loops(function, graph, set(graph))
    return loops
