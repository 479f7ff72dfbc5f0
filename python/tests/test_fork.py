"""A fork while another thread is inside an operator."""

import multiprocessing
import threading
import time
from contextlib import contextmanager

import numpy as np
import pytest
from operators import wave
from signals import SPEECH, floats

import quern

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
AUDIO = floats(SPEECH)


@contextmanager
def repeating(call):
    """Two threads, so that one is inside and the other waits."""
    stop = threading.Event()

    def repeat():
        while not stop.is_set():
            call()

    threads = [threading.Thread(target=repeat) for _ in range(2)]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join()


def assert_works_in_children(check):
    for _ in range(3):
        time.sleep(0.01)
        child = multiprocessing.get_context("fork").Process(target=check)
        child.start()
        child.join(30)
        code = child.exitcode
        child.kill()
        assert code == 0


@pytest.mark.parametrize(
    ("make", "x"),
    [
        (lambda: quern.Resampler(3, 1), AUDIO),
        (lambda: quern.Stft(512), AUDIO),
        (lambda: quern.Istft(512), quern.Stft(512)(AUDIO)),
        (lambda: quern.LogMel("kaldi"), AUDIO),
        (quern.MicroFrontend, SPEECH),
    ],
)
def test_a_child_goes_on_with_a_stream(make, x):
    stream, first, whole = make(), make().process(x), make()(x)

    def check():
        stream.process(x)
        stream.reset()
        np.testing.assert_array_equal(stream.process(x), first)
        np.testing.assert_array_equal(stream(x, threads=2), whole)

    with repeating(lambda: stream.process(x)):
        assert_works_in_children(check)


def test_a_child_runs_a_convolution_that_was_being_packed():
    weight, x = wave(128, 128, 3, 3), wave(8, 8, 128)
    latest = [quern.Conv2d(weight)]
    expected = latest[0](x)

    def pack():
        latest[0] = conv = quern.Conv2d(weight)
        conv(x, threads=2)

    with repeating(pack):
        assert_works_in_children(lambda: np.testing.assert_array_equal(latest[0](x), expected))
