"""Times one of Quern's calls beside XNNPACK, which is reached through LiteRT."""

from collections.abc import Callable

from compare import report, require_same, time_in_turns
from litert_model import LiteRT
from quern.typing import Array

# Quern's call, which returns its output, and XNNPACK's model of the same work.
Pair = tuple[Callable[[], Array], LiteRT]


def compare(
    work: str, pair: Pair, tiny: Pair, tolerance: float, target: float | None, turns: int = 21
) -> tuple[float, float]:
    """Returns both times. Their Python differs, so each is timed less its call on `tiny`."""
    calls = [call for ours, model in (pair, tiny) for call in (ours, model.invoke)]
    ours, theirs, our_call, their_call = time_in_turns(calls, turns)
    require_same(pair[0](), pair[1].output(), tolerance)
    report(work, "XNNPACK", ours - our_call, theirs - their_call, target)
    return ours - our_call, theirs - their_call
