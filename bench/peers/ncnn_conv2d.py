"""The ten 3×3 shapes beside ncnn, which picks its own algorithm, and beside the faster peer."""

import json
import re
import statistics
import subprocess

import quern
from compare import report, require_same, time_in_turns
from ncnn_graph import Graph
from samples import random_tensor

ONEDNN = ["bazel-bin/bench/peers/onednn_conv2d", "ten"]
SHAPE = re.compile(r"(\d+)→(\d+) at (\d+)")


def compare(work: str, inputs: int, outputs: int, side: int) -> list[float]:
    x, bias = random_tensor(side, side, inputs), random_tensor(outputs)
    weight = random_tensor(outputs, inputs, 3, 3)
    conv = quern.Conv2d(weight, bias, padding=1)
    y = conv(x)
    graph = Graph(side, inputs)
    theirs, expected = graph.runner(x, graph.conv(graph.input, (weight, bias)))
    require_same(y, expected, 1e-4)
    times = time_in_turns([lambda: conv(x, out=y), theirs], 21)
    report(work, "ncnn", times[0], times[1], 1)
    return times


def main() -> None:
    ours, ncnn_times, best_times = [], [], []
    # The last row is their mean.
    for row in map(json.loads, subprocess.check_output(ONEDNN).splitlines()[:-1]):
        own, theirs = compare(row["work"], *map(int, SHAPE.findall(row["work"])[0]))
        ours.append(own)
        ncnn_times.append(theirs)
        # Each peer's ratio comes from its own interleaved run.
        best_times.append(min(theirs, own * row["ratio"]))
    mean = statistics.geometric_mean
    work = "The ten 3×3 shapes, geometric mean"
    report(work, "ncnn", mean(ours), mean(ncnn_times))
    report(work, "The faster of ncnn and oneDNN", mean(ours), mean(best_times), 1.2)


if __name__ == "__main__":
    main()
