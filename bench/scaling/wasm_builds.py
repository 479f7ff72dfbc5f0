"""The WebAssembly builds under Node, beside scalar WebAssembly and the native SSE4.1 kernels.

Each build is a process of its own, and they take turns on one core. Run by hand, it takes patterns,
and times any of the cases in bench/scaling/revision.
"""

import os
import statistics
import subprocess
import sys

import numpy as np
import numpy.typing as npt

from compare import is_chosen, report

WORKER = "build/{}/bench/scaling/revision/worker"
TARGETED = [
    "gemm/256x256x256",
    "gemm/1024x1024x1024",
    "gemm/8x1024x1024",
    "fully_connected/8x1024x1024",
    "fully_connected/1x4096x4096",
    "conv2d/auto/Conv 3×3, 64→64 at 56×56",
    "conv2d/auto/Conv 3×3, 256→256 at 14×14",
    "conv2d/auto/Conv 3×3, 512→512 at 7×7",
    "conv2d/auto/Conv 3×3, 512→512 at 4×4",
    "conv2d/auto/Conv 7×7 stride 2, 3→64 at 224×224",
    "conv2d/auto/Conv 1×1, 256→64 at 56×56",
    "conv2d/auto/Depthwise 3×3, 144→144 at 56×56",
    "conv2d/auto/Depthwise 3×3 stride 2, 96→96 at 112×112",
    "log_mel/whisper",
    "log_mel/kaldi",
    "resize/bicubic/1920x1080x3_to_417x235",
    "resize/bilinear/1920x1080x3_to_417x235",
    "resize/bicubic/640x360x3_to_1280x720",
]
OTHERS = [
    "quantized/int8/48x1024x1024",
    "quantized/q4_0/1x1024x1024",
    "attention/256x256",
    "ukernel/f32_vgelu/4096",
    "rfft/3000x512",
    "resample/44100_to_16000",
]


class Worker:
    """bench/scaling/revision/worker.cc has the protocol."""

    def __init__(self, command: list[str], **environment: str) -> None:
        pipe = subprocess.PIPE
        process = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=os.environ | environment)
        assert process.stdin and process.stdout
        self.requests, self.answers = process.stdin, process.stdout
        self.names = self.answers.readline().decode().strip().split("\t")

    def ask(self, request: str) -> list[bytes]:
        self.requests.write(f"{request}\n".encode())
        self.requests.flush()
        return self.answers.readline().split()

    def prepare(self, name: str) -> tuple[npt.NDArray[np.float64], float]:
        count, tolerance = self.ask(f"prepare {self.names.index(name)}")
        return np.frombuffer(self.answers.read(8 * int(count))), float(tolerance)

    def time(self, repeats: int) -> float:
        return float(self.ask(f"time {repeats}")[0])


def wasm_worker(flavour: str) -> Worker:
    # A function that is entered only once would stay in the baseline compiler's code.
    node = ["node", "--no-warnings", "--no-liftoff", "tools/run-wasi.mjs"]
    return Worker([*node, WORKER.format(f"wasm-{flavour}")])


def time_in_turns(name: str, workers: list[Worker]) -> list[float]:
    (expected, tolerance), *others = (worker.prepare(name) for worker in workers)
    for values, _ in others:
        limit = tolerance * np.abs(expected).max()
        np.testing.assert_allclose(values, expected, rtol=0, atol=limit, err_msg=name)
    once = [worker.time(1) for worker in workers]
    turns = [
        [worker.time(int(2e-3 / each) + 1) for worker, each in zip(workers, once, strict=True)]
        for _ in range(max(5, min(21, int(0.5 / sum(once)))))
    ]
    return [statistics.median(times) for times in zip(*turns, strict=True)]


def main() -> None:
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    native = Worker([WORKER.format("native")], QUERN_MAX_ISA="sse41")
    workers = [native, *map(wasm_worker, ["scalar", "simd", "relaxed"])]
    for name in filter(is_chosen, native.names) if sys.argv[1:] else TARGETED + OTHERS:
        sse41, scalar, simd, relaxed = time_in_turns(name, workers)
        targets = (2.5, 0.7) if name in TARGETED else (None, None)
        report(f"SIMD128: {name}", "Scalar WebAssembly", simd, scalar, targets[0])
        report(f"SIMD128: {name}", "Native SSE4.1", simd, sse41, targets[1])
        report(f"Relaxed SIMD: {name}", "SIMD128", relaxed, simd)


if __name__ == "__main__":
    main()
