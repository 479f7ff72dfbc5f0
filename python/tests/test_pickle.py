"""Pickles and copies, now and from earlier releases."""

import copy
import multiprocessing
import pickle
import tracemalloc
from functools import partial

import ml_dtypes
import numpy as np
import pytest
from operators import CASES, CLIP, STORE, apply, wave
from signals import assert_near_peak, streamed

import quern

PUBLIC = {name: getattr(quern, name) for name in dir(quern._core) if not name.startswith("_")}
CLASSES = {value for value in PUBLIC.values() if isinstance(value, type)}
STORED = sorted(STORE.glob("*/*.pickle"))
STREAMS = ["Istft", "LogMel-kaldi", "MicroFrontend", "Resampler"]


def repickled(value, protocol=None):
    return pickle.loads(pickle.dumps(value, protocol))


def copies(value):
    protocols = range(pickle.HIGHEST_PROTOCOL + 1)
    return [copy.copy(value), copy.deepcopy(value), *(repickled(value, p) for p in protocols)]


def test_functions_and_classes_are_stored_by_name():
    for value in [*PUBLIC.values(), quern.Stft.process]:
        assert all(other is value for other in copies(value))
    assert pickle.loads(b"cquern._core\nkaldi_fbank\n.") is quern.kaldi_fbank


@pytest.mark.parametrize("name", CASES)
def test_a_copy_gives_the_same_bits(name):
    make, x = CASES[name]
    op = make()
    unused = copies(op)
    expected = apply(name, op, x)
    for other in [*unused, *copies(op), *copies(unused[-1]), *copies(op.__call__)]:
        np.testing.assert_array_equal(apply(name, other, x), expected, strict=True)


@pytest.mark.parametrize("path", STORED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_stored_pickle_gives_its_stored_result(path):
    stored = np.load(path.with_suffix(".npz"))
    y = apply(path.stem, pickle.loads(path.read_bytes()), stored["x"])
    assert y.dtype == stored["y"].dtype
    assert_near_peak(y.astype(float), stored["y"], 1e-5)


def test_every_class_is_stored_in_the_present_format():
    paths = STORE.glob(f"format{quern._pickling.FORMAT}/*.pickle")
    assert {type(pickle.loads(path.read_bytes())) for path in paths} == CLASSES


def test_an_unknown_format_is_refused():
    create, arguments, state = quern.Stft().__reduce__()
    with pytest.raises(ValueError, match="Stft was pickled in format version 99.*upgrade Quern"):
        create(*arguments).__setstate__((99, *state[1:], "more"))


@pytest.mark.parametrize(
    ("make", "shapes"),
    [
        (quern.Conv2d, [(2, 3, 1, 1), (2,)]),
        (quern.FullyConnected, [(2, 3), (2,)]),
        (partial(quern.BasisStft, stride=1), [(2, 1, 4)]),
        (lambda window: quern.Stft(8, window=window), [(8,)]),
        (lambda window: quern.Istft(8, window=window), [(8,)]),
        (lambda window: quern.LogMel(window=window), [(8,)]),
    ],
)
def test_changing_an_argument_later_changes_no_pickle(make, shapes):
    arrays = [wave(*shape) + 2 for shape in shapes]
    op = make(*arrays)
    before = pickle.dumps(op)
    for array in arrays:
        array[...] = 0
    assert pickle.dumps(op) == before != pickle.dumps(make(*(array + 1 for array in arrays)))


def test_a_used_convolution_stores_its_choice_and_no_packed_weights():
    weight, x = wave(64, 64, 3, 3), wave(1, 1, 64)
    conv = quern.Conv2d(weight, padding=1)
    assert repickled(conv).algorithm == "auto"
    conv(x)
    assert repickled(conv).algorithm == conv.algorithm != "auto"
    assert len(pickle.dumps(conv)) < weight.nbytes + 1000


@pytest.mark.parametrize("dtype", [np.float32, np.float16, ml_dtypes.bfloat16])
def test_a_layer_keeps_no_second_copy_and_stores_every_bit(dtype):
    weight = np.random.default_rng(0).integers(0, 256, (301, 1028), np.uint8).view(dtype)
    tracemalloc.start()
    layer = quern.FullyConnected(weight)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < weight.nbytes / 10
    stored = pickle.dumps(layer)
    assert weight.tobytes() in stored and len(stored) < weight.nbytes + 1000


@pytest.mark.parametrize("name", STREAMS)
def test_a_copy_within_a_signal_asks_for_a_reset(name):
    make, x = CASES[name]
    op = make()
    expected = streamed(repickled(op), x, [len(x)])
    first = op.process(x)
    for other in [*copies(op), repickled(repickled(op))]:
        np.testing.assert_array_equal(other(x), op(x))
        for call in (partial(other.process, x), other.flush):
            with pytest.raises(ValueError, match="within a signal.*reset it first"):
                call()
        other.reset()
        np.testing.assert_array_equal(streamed(other, x, [len(x)]), expected)
    np.testing.assert_array_equal(np.concatenate([first, op.flush()]), expected)
    np.testing.assert_array_equal(repickled(op).process(x), first)


class Telephone(quern.Resampler):
    __slots__ = ("__dict__", "line")

    def __init__(self, rate):
        super().__init__(rate, 8000)
        self.rate, self.line = rate, 2


def test_a_subclass_keeps_its_class_and_attributes():
    for other in copies(Telephone(16000)):
        assert (type(other), other.rate, other.line) == (Telephone, 16000, 2)
        assert other(wave(100)).shape == (50,)


def test_worker_processes_take_functions_operators_and_methods():
    layer, rows = CASES["FullyConnected-bfloat16"]
    work = [
        (quern.kaldi_fbank, CLIP),
        (partial(quern.whisper_log_mel, pad=False), CLIP),
        (quern.LogMel("kaldi"), CLIP),
        (quern.MicroFrontend().process, CLIP),
        (layer(), rows),
    ]
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        for call, x in work:
            np.testing.assert_array_equal(pool.map_async(call, [x]).get(60)[0], call(x))
