"""These tests need what `build_web` of tools/web.sh makes, and the Python package."""

import pytest
from bridge import Node

BUILDS = ["simd", "relaxed"]


@pytest.fixture(scope="session", params=BUILDS)
def js(request):
    """The full module."""
    with Node("index", request.param) as node:
        yield node


@pytest.fixture(
    scope="session", params=[(e, b) for e in ("audio", "index") for b in BUILDS], ids="-".join
)
def audio_js(request):
    """Each module that has the audio front ends."""
    with Node(*request.param) as node:
        yield node


@pytest.fixture
def fresh_js():
    """The full module, with memory that has never grown."""
    with Node("index", "simd") as node:
        yield node
