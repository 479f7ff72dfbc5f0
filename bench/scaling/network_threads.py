"""Whole networks on two threads, beside one thread, and beside what two cores can give at best.

That best is two processes, each with its own copy of the network and its own image. They share no
data and wait for each other only at the end, so what they lose is lost to the machine: to its
caches, its memory and its clock.
"""

import multiprocessing
import sys
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path

from compare import is_chosen, report, require_same, time_in_turns
from quern.typing import Array
from samples import random_tensor

sys.path.append(str(Path(__file__).parents[2] / "examples"))

import resnet18
from classifier import Weights, load_weights
from mobile_architectures import MOBILENET_V2
from mobile_networks import MobileNetwork

Network = Callable[[Array, int], Array]
Build = Callable[[Weights], Network]

NETWORKS: dict[str, tuple[Build, str]] = {
    "ResNet-18": (resnet18.ResNet18, resnet18.MODEL),
    MOBILENET_V2.title: (MobileNetwork, MOBILENET_V2.model),
}


def serve(build: Build, model: str, requests: Connection) -> None:
    network, x = build(load_weights(model)), random_tensor(224, 224, 3)
    while requests.recv():
        network(x, 1)
        requests.send(True)


def compare(title: str, build: Build, model: str) -> None:
    connection, other_end = multiprocessing.Pipe()
    other = multiprocessing.Process(target=serve, args=(build, model, other_end), daemon=True)
    other.start()
    other_end.close()
    network, x = build(load_weights(model)), random_tensor(224, 224, 3)

    def in_both_processes() -> None:
        connection.send(True)
        network(x, 1)
        connection.recv()

    require_same(network(x, 2), network(x, 1), 0)
    calls: list[Callable[[], object]] = [
        lambda: network(x, 1),
        lambda: network(x, 2),
        in_both_processes,
    ]
    alone, threads, processes = time_in_turns(calls, 21)
    connection.send(False)
    other.join()
    report(f"{title}, two threads", "Quern, one thread", threads, alone, 1.7)
    report(f"{title}, each image of two processes", "Quern, one thread", processes / 2, alone)


def main() -> None:
    for title, (build, model) in NETWORKS.items():
        if is_chosen(title):
            compare(title, build, model)


if __name__ == "__main__":
    main()
