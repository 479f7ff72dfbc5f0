"""Products with one row or few columns, a long dot product and batches, beside NumPy's OpenBLAS."""

from itertools import product

import numpy as np
import threadpoolctl

import quern
from compare import is_chosen, report, require_same, time_in_turns
from samples import random_tensor

# The matrix's outputs and depth: in the L2 cache, in the L3, of odd sizes, and in memory.
MATRICES = [(256, 256), (1024, 1024), (1001, 515), (4096, 4096)]


def compare(peer: str, m: int, n: int, k: int, transpose_a: bool, transpose_b: bool) -> None:
    work = f"GEMM {m}×{n}×{k}, A{'ᵀ' * transpose_a}·B{'ᵀ' * transpose_b}"
    if not is_chosen(work):
        return
    a = random_tensor(k, m) if transpose_a else random_tensor(m, k)
    b = random_tensor(n, k) if transpose_b else random_tensor(k, n)
    left, right = a.T if transpose_a else a, b.T if transpose_b else b
    ours, theirs = random_tensor(m, n), random_tensor(m, n)
    times = time_in_turns(
        [
            lambda: quern.gemm(a, b, transpose_a=transpose_a, transpose_b=transpose_b, out=ours),
            lambda: np.matmul(left, right, out=theirs),
        ],
        21,
    )
    # A lone sum may cancel to nearly nothing, so errors are measured against a typical one.
    require_same(ours, theirs, 1e-4, peak=k**0.5)
    report(work, peer, times[0], times[1], 0.9)


def compare_batch(peer: str, batch: int, m: int, n: int, k: int) -> None:
    work = f"Batched GEMM, {batch} of {m}×{n}×{k}"
    if not is_chosen(work):
        return
    a, b = random_tensor(batch, m, k), random_tensor(batch, k, n)
    ours, theirs = random_tensor(batch, m, n), random_tensor(batch, m, n)
    calls = [lambda: quern.gemm(a, b, out=ours), lambda: np.matmul(a, b, out=theirs)]
    times = time_in_turns(calls, 21)
    require_same(ours, theirs, 1e-5)
    report(work, peer, times[0], times[1])


def main() -> None:
    threadpoolctl.threadpool_limits(1)
    (blas,) = threadpoolctl.ThreadpoolController().select(user_api="blas").info()
    peer = f"NumPy, with OpenBLAS for {blas['architecture']}"
    # A vector is the same in memory whether or not it is transposed.
    for (outputs, k), transposed in product(MATRICES, (False, True)):
        compare(peer, 1, outputs, k, False, transposed)
        compare(peer, outputs, 1, k, transposed, False)
    for transpose_a, transpose_b in product((False, True), repeat=2):
        compare(peer, 1024, 4, 1024, transpose_a, transpose_b)
        compare(peer, 1, 1, 10**6, transpose_a, transpose_b)
    for shape in [(1000, 8, 8, 8), (48, 64, 64, 64), (12, 197, 64, 197)]:
        compare_batch(peer, *shape)


if __name__ == "__main__":
    main()
