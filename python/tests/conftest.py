import sys
from types import SimpleNamespace

import pytest


@pytest.fixture(scope="module")
def librosa():
    """librosa with its few loops left as Python, which numba would take a minute to compile."""

    def uncompiled(*arguments, **options):
        return arguments[0] if arguments and callable(arguments[0]) else uncompiled

    numba = SimpleNamespace(
        **dict.fromkeys(["jit", "stencil", "vectorize", "guvectorize"], uncompiled)
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "numba", numba)
        import librosa

        yield librosa
