"""What llvm-mca makes of the kernels' hot loops, and the targets that they must meet."""

import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from codegen.families import Variant
from neon.assembly import Loop

CORES = {"neoverse-n1": "Neoverse N1", "cortex-a55": "Cortex-A55"}
ITERATIONS = 100

# The functions whose busiest loop is recorded, and what one turn of it does.
HOT_LOOPS = {
    "f32_dwconv": {
        "slide3s1_8x2": "A row of 3 taps, for 8 pixels of 8 channels",
        "slide3s2_8x2": "The same at stride 2",
        "slide5s1_8x2": "A row of 5 taps",
        "slide5s2_8x2": "The same at stride 2",
        "gather_8x2": "One tap of any window",
    },
    "i8_dwconv": {
        "slide_by_1_float": "A whole 3×3 output of 8 channels, requantised",
        "slide_by_2_float": "The same at stride 2",
        "ukernel": "One cell of any window, for 7 pixels of 8 channels",
    },
    "f32_winograd": {
        "input_down4": "A column of F(4, 3)'s input, for 4 channels",
        "input_along4": "A row of it",
        "output_down4": "A column of its output",
        "output_along4": "A row of it, with the epilogue",
    },
    "f32_winograd_product": {
        "tile_4x6": "An input channel, for 4 tiles of 6 points",
        "tile_6x4": "The same for 6 tiles of 4 points",
    },
    "f32_rfft": {
        "leaves16": "4 butterflies of radix 16",
        **{f"pass{n}": f"4 of radix {n}, with twiddles" for n in (16, 10, 8, 5, 4)},
    },
    "f32_attention": {
        "multiply_3": "One step of a tile of 8 keys and 12 queries",
        "attend_in_panels": "The softmax's exponentials",
        "score_f32_4": "4 floats of 4 keys, for 4 queries",
        "score_f16_4": "The same from f16",
    },
}


class Peak(NamedTuple):
    """A core that starts `pipes` of an instruction in a cycle."""

    instruction: str
    core: str
    pipes: int

    def count_in(self, loop: Loop) -> int:
        return sum(line.startswith(f"\t{self.instruction}\t") for line in loop.turn)


FMA_PEAK = Peak("fmla", "neoverse-n1", 2)
EXTENSION_PEAKS = {
    "dotprod": Peak("sdot", "neoverse-n1", 2),
    "i8mm": Peak("smmla", "neoverse-n2", 2),
}
# The share that a family must reach. The products over blocks also unpack and scale in their loops.
TARGETS = {"f32_matmul": 0.8, "i8_matmul": 0.9, "qi8_matmul": 0.9}


@dataclass(frozen=True)
class Kernel:
    variant: Variant
    loops: list[Loop]

    def busiest_loop(self, function: str) -> Loop:
        name = self.variant.name if function == "ukernel" else function
        loops = [loop for loop in self.loops if loop.function == name and loop.arithmetic]
        if not loops:
            raise LookupError(f"{self.variant.name} has no loop with arithmetic in {name}")
        return max(loops, key=lambda loop: loop.arithmetic)

    @property
    def peak(self) -> Peak | None:
        if self.variant.family == "f32_matmul":
            return FMA_PEAK
        if self.variant.family.endswith("_matmul") and self.variant.target.extensions:
            return EXTENSION_PEAKS.get(self.variant.target.extensions[-1].name)
        return None


@dataclass(frozen=True)
class Model:
    program: str

    def cycles(self, loop: Loop, core: str) -> float:
        """Of one turn, with every load from L1 and every branch foreseen."""
        options = ["-mtriple=aarch64", f"-mcpu={core}", f"-iterations={ITERATIONS}"]
        options += ["-all-views=0", "-summary-view"]
        text = "\n".join(loop.turn)
        report = subprocess.check_output([self.program, *options], input=text, text=True)
        return int(re.findall(r"Total Cycles: +(\d+)", report)[0]) / ITERATIONS

    def share_of_peak(self, kernel: Kernel, peak: Peak) -> float:
        """Of the slowest loop over a whole tile. Smaller tiles serve the edges."""
        most = max(map(peak.count_in, kernel.loops))
        whole = (loop for loop in kernel.loops if peak.count_in(loop) == most)
        return most / peak.pipes / max(self.cycles(loop, peak.core) for loop in whole)

    def transform_cycles(self, fft: Kernel, size: int, radices: list[int], core: str) -> float:
        """Of the passes of four complex transforms."""

        def passes() -> Iterator[float]:
            for i, radix in enumerate(radices):
                loop = fft.busiest_loop(f"pass{radix}" if i else f"leaves{radix}")
                yield size // radix * self.cycles(loop, core)

        return sum(passes())
