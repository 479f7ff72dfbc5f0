"""The ten 3×3 shapes beside ncnn, which picks its own algorithm, and beside the faster peer."""

import re
import statistics
import subprocess

import numpy as np

import quern
from compare import report, time_in_turns
from ncnn_graph import Graph

ONEDNN = ["bazel-bin/bench/peers/onednn_conv2d", "ten"]
ROW = re.compile(r"\| (Conv 3×3, (\d+)→(\d+) at (\d+)×\d+) \| oneDNN \| \S+ \| \S+ \| (\S+) ")


def compare(work: str, inputs: int, outputs: int, side: int) -> list[float]:
    shapes = (side, side, inputs), (outputs, inputs, 3, 3), (outputs,)
    random = np.random.default_rng(0)
    values, weight, bias = (random.uniform(-1, 1, shape).astype(np.float32) for shape in shapes)
    # Quern's results start on a cache line, as ncnn's blobs do.
    x = quern.tanh(values)
    conv = quern.Conv2d(weight, bias, padding=1)
    y = conv(x)
    graph = Graph(side, inputs)
    theirs, expected = graph.runner(x, graph.conv(graph.input, (weight, bias)))
    np.testing.assert_allclose(y, expected, atol=1e-4 * np.abs(y).max())
    times = time_in_turns([lambda: conv(x, out=y), theirs], 21)
    report(work, "ncnn", times[0], times[1], 1)
    return times


def main() -> None:
    ours, ncnn_times, best_times = [], [], []
    for work, *shape, onednn_ratio in ROW.findall(subprocess.check_output(ONEDNN, text=True)):
        own, theirs = compare(work, *map(int, shape))
        ours.append(own)
        ncnn_times.append(theirs)
        # Each peer's ratio comes from its own interleaved run.
        best_times.append(min(theirs, own * float(onednn_ratio)))
    mean = statistics.geometric_mean
    work = "The ten 3×3 shapes, geometric mean"
    report(work, "ncnn", mean(ours), mean(ncnn_times))
    report(work, "The faster of ncnn and oneDNN", mean(ours), mean(best_times), 1.2)


if __name__ == "__main__":
    main()
