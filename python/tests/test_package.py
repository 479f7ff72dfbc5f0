"""What holds for every call, shown on tanh."""

import ast
import os
import subprocess
import sys
import threading
import timeit
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from arrays import DLPackOnly, peak_memory, read_only, sliced

import quern

X = np.linspace(-3, 3, 1000, dtype=np.float32)
Y = quern.tanh(X)


def python(*arguments, **environment):
    command = [sys.executable, *arguments]
    return subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, timeout=60
    )


@pytest.mark.parametrize("wrap", [np.asarray, DLPackOnly, memoryview])
def test_contiguous_arrays_are_not_copied(wrap):
    x = read_only(np.ones(1 << 20, np.float32))
    out = np.zeros_like(x)
    given = out if wrap is memoryview else wrap(out)
    assert peak_memory(lambda: quern.tanh(wrap(x), out=given)) < x.nbytes / 100
    np.testing.assert_allclose(out, np.tanh(1), rtol=1e-6)
    # A copy would have been seen.
    strided = sliced(x)
    assert peak_memory(lambda: quern.tanh(strided, out=given)) >= x.nbytes


def test_large_results_start_on_a_cache_line():
    results = [quern.tanh(np.ones(5000 + i, np.float32)) for i in range(16)]
    assert all(y.ctypes.data % 64 == 0 and y.flags.writeable for y in results)


@pytest.mark.parametrize("shift", [-70, -1, 0, 1, 70])
def test_out_may_overlap_the_input(shift):
    memory = np.zeros(1200, np.float32)
    memory[100:1100] = X
    out = memory[100 + shift : 1100 + shift]
    quern.tanh(memory[100:1100], out=out)
    np.testing.assert_array_equal(out, Y)


def test_out_may_be_the_input_reversed():
    x = X.copy()
    quern.tanh(x, out=x[::-1])
    np.testing.assert_array_equal(x[::-1], Y)


def test_broadcast_input():
    np.testing.assert_array_equal(quern.tanh(np.broadcast_to(X, (3, 1000))), [Y] * 3)


class OnAnotherDevice:
    def __dlpack__(self, **options):
        raise BufferError("not in host memory")

    def __dlpack_device__(self):
        return (2, 0)


@pytest.mark.parametrize(
    ("x", "message"),
    [
        (np.zeros(3), "x must be float32, not float64"),
        (np.zeros(3, ml_dtypes.bfloat16), "x must be float32, not bfloat16"),
        (DLPackOnly(np.zeros(3, np.int64)), "x must be float32, not int64"),
        ([1.0], "x must be float32, not float64, as NumPy reads this list: pass numpy.asarray"),
        ("text", "x must be float32"),
        (object(), "x must be float32, not object"),
        (None, "tanh"),
        (OnAnotherDevice(), "x must be an array in the CPU's memory"),
    ],
)
def test_a_wrong_input_says_what_was_expected(x, message):
    with pytest.raises(TypeError, match=message):
        quern.tanh(x)


@pytest.mark.parametrize(
    ("out", "error", "message"),
    [
        (np.zeros(1000), TypeError, "out must be float32, not float64"),
        (np.zeros((1, 1000), "f"), ValueError, r"out must be of shape \(1000,\), not \(1, 1000\)"),
        (read_only(X), ValueError, "out is read-only"),
        (DLPackOnly(read_only(X)), ValueError, "out is read-only"),
        ([0.0] * 1000, TypeError, "out must be an array, not list"),
    ],
)
def test_a_wrong_out_says_what_was_expected(out, error, message):
    with pytest.raises(error, match=message):
        quern.tanh(X, out=out)


def test_an_array_too_large_to_copy_is_refused():
    with pytest.raises(ValueError, match="beyond the stated limit"):
        quern.tanh(np.broadcast_to(np.float32(1), (1 << 60,)))


def test_no_reference_is_kept():
    x, out = sliced(X), sliced(X)
    before = sys.getrefcount(x), sys.getrefcount(out)
    quern.tanh(x, out=out)
    quern.tanh(DLPackOnly(x), out=DLPackOnly(out))
    with pytest.raises(TypeError):
        quern.vlog(x)
    assert (sys.getrefcount(x), sys.getrefcount(out)) == before


def test_the_gil_is_released():
    x = np.ones(1 << 22, np.float32)
    go, ran = threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: go.wait() and ran.set())
    interval = sys.getswitchinterval()
    # Python will not hand the GIL over by itself.
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        for _ in range(500):
            if not ran.is_set():
                quern.tanh(x, out=x)
        assert ran.is_set()
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_many_threads_may_call():
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda start: quern.tanh(X[start::2]), range(200)))
    for start, y in enumerate(results):
        np.testing.assert_array_equal(y, Y[start::2])


@pytest.mark.parametrize("step", [1, 2])
def test_exit_during_a_daemon_threads_call_is_clean(step):
    script = f"""
import threading, time, numpy, quern
def work(x=numpy.ones(100000, "f")[::{step}]):
    while True:
        quern.tanh(x)
for _ in range(4):
    threading.Thread(target=work, daemon=True).start()
time.sleep(0.05)
"""
    result = python("-c", script)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(
    "call",
    [
        lambda n: quern.rfft(np.zeros(2048 * n, "f")),
        lambda n: quern.resample(X[:9], 1000 + n, 1009),
        lambda n: quern.kaldi_fbank(X[:9], sample_rate=48000 * n),
        lambda n: quern.whisper_log_mel(X[:0].reshape(0, 400), 1000 * n),
    ],
)
def test_a_few_settings_in_turn_reuse_their_operators(call):
    def best(settings):
        return min(timeit.repeat(lambda: [call(n) for n in settings], number=3, repeat=15))

    assert best([1, 2, 3, 4]) < 3 * sum(best([n]) for n in (1, 2, 3, 4))


def test_more_settings_than_are_cached_stay_right():
    for size in [2**n for n in range(1, 13)] * 2:
        assert quern.rfft(np.ones(size, "f")).tolist() == [size] + [0] * (size // 2)


def test_main_prints_the_cpu_and_the_variants():
    info = quern.info()
    assert f"__{info['isa']}_" in info["kernels"]["f32_vtanh"]
    printed = python("-m", "quern").stdout
    assert all(
        word in printed for word in [info["cpu"], *info["extensions"], *info["kernels"].values()]
    )


def test_max_isa_lowers_the_choice():
    assert "quern_f32_vtanh_ukernel__scalar" in python("-m", "quern", QUERN_MAX_ISA="scalar").stdout


def test_an_unknown_max_isa_fails_the_import():
    assert "ImportError: QUERN_MAX_ISA names no" in python("-m", "quern", QUERN_MAX_ISA="x").stderr


def test_extensions_can_be_switched_off():
    names = ",".join(quern.info()["extensions"])
    script = "import quern; print(quern.info()['extensions'])"
    assert python("-c", script, QUERN_DISABLE_EXTENSIONS=names).stdout == "[]\n"
    assert "ImportError: QUERN_DISABLE" in python("-c", script, QUERN_DISABLE_EXTENSIONS="x").stderr


def test_every_name_has_a_stub_and_a_docstring():
    stub = ast.parse(Path(quern._core.__file__).with_name("_core.pyi").read_text())
    documented = {
        node.name
        for node in stub.body
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node)
    }
    names = {name for name in dir(quern._core) if not name.startswith("_")}
    assert documented == {name for name in names if callable(getattr(quern, name))}
    assert Path(quern.__file__).with_name("py.typed").exists()
