"""Lays out docs/arm.md."""

from collections.abc import Iterable, Iterator

from neon.estimates import CORES, HOT_LOOPS, TARGETS, Kernel, Model
from neon.spills import FFT_PLANS, KEPT, spills_of

PAGE = """\
<!-- Written by tools/dev neon --record. Do not edit. -->
# NEON, in a model

**Nothing here is a timing.** These are llvm-mca's estimates for the inner loops, with every load
from L1 and every branch foreseen. To time an Arm machine, run
[`python -m quern bench`](python.md#timing-a-machine).

{tools}

## Depthwise, Winograd, FFT and attention

A row is one turn of a function's busiest loop. Arithmetic is its vector multiplications, its float
sums and bounds, and the sums of its integer products. At best the N1 does two of these in a cycle.
The A55 does one, and runs in order, so it also waits for each load.

{hot_loops}

## Matrix products

{products}

## Spills

`tools/dev neon` fails if an inner loop of any NEON kernel keeps a vector on the stack, but these:

{spills}

Radix 16 stays only while it takes fewer cycles than radix 8, which has no spill. For the passes of
four complex transforms:

{plans}

The check leaves out integer registers, which the first table counts, and vectors that are saved
around a call between two inner loops.
"""


def table(heads: list[str], first_number: int, rows: Iterable[Iterable[object]]) -> str:
    rule = "|" + "---|" * first_number + "--:|" * (len(heads) - first_number)
    head, *body = (f"| {' | '.join(map(str, row))} |" for row in [heads, *rows])
    return "\n".join([head, rule, *body])


def title(kernel: Kernel) -> str:
    return f"`{kernel.variant.family}`, `{kernel.variant.label}`"


def hot_loop_rows(kernels: list[Kernel], model: Model) -> Iterator[list[object]]:
    for family, functions in HOT_LOOPS.items():
        for kernel in (kernel for kernel in kernels if kernel.variant.family == family):
            for i, (function, work) in enumerate(functions.items()):
                loop = kernel.busiest_loop(function)
                counts = [len(loop.turn), loop.arithmetic, loop.spills, loop.integer_spills]
                cycles = [round(model.cycles(loop, core)) for core in CORES]
                yield ["" if i else title(kernel), f"`{function}`", work, *counts, *cycles]


def product_rows(kernels: list[Kernel], shares: dict[str, float]) -> Iterator[list[object]]:
    for kernel in kernels:
        if peak := kernel.peak:
            share, target = shares[kernel.variant.name], TARGETS.get(kernel.variant.family)
            core = f"`{peak.instruction}` on {peak.core}"
            yield [title(kernel), core, f"{share:.0%}", f"{target:.0%}" if target else ""]


def spill_rows(kernels: list[Kernel]) -> Iterator[list[object]]:
    for kernel in kernels:
        for function, count in spills_of(kernel).items():
            reason = KEPT[kernel.variant.family, function].reason
            yield [title(kernel), f"`{function}`", reason, count]


def plan_rows(fft: Kernel, model: Model) -> Iterator[list[object]]:
    for size, *plans in FFT_PLANS:
        for radices in plans:
            cycles = [f"{model.transform_cycles(fft, size, radices, core):,.0f}" for core in CORES]
            yield [f"{size} = {' × '.join(map(str, radices))}", *cycles]


def lay_out(kernels: list[Kernel], shares: dict[str, float], model: Model, tools: str) -> str:
    cycles = [f"Cycles on {name}" for name in CORES.values()]
    counts = ["Instructions", "Arithmetic", "Vector spills", "Integer spills"]
    fft = next(kernel for kernel in kernels if kernel.variant.family == "f32_rfft")
    return PAGE.format(
        tools=tools,
        hot_loops=table(
            ["Variant", "Function", "A turn", *counts, *cycles], 3, hot_loop_rows(kernels, model)
        ),
        products=table(["Variant", "Peak", "Share", "Target"], 2, product_rows(kernels, shares)),
        spills=table(["Variant", "Function", "Why", "Loads and stores"], 3, spill_rows(kernels)),
        plans=table(["Size", *cycles], 1, plan_rows(fft, model)),
    )
