"""What a call from Python costs when there is next to no work: under 3 times NumPy's."""

import numpy as np

import quern
from compare import report, time_in_turns


def main() -> None:
    x = np.linspace(-1, 1, 8, dtype=np.float32)
    out = np.empty_like(x)
    np.testing.assert_allclose(quern.tanh(x), np.tanh(x), rtol=1e-6)
    cases = {
        "tanh of 8 elements, from Python": (lambda: quern.tanh(x), lambda: np.tanh(x)),
        "tanh of 8 elements, from Python, with out=": (
            lambda: quern.tanh(x, out=out),
            lambda: np.tanh(x, out=out),
        ),
    }
    for work, calls in cases.items():
        ours, theirs = time_in_turns(calls)
        report(work, "NumPy", ours, theirs, 1 / 3)


if __name__ == "__main__":
    main()
