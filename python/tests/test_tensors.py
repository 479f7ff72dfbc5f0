"""Tensors that carry more than their memory, on a stand-in that behaves as PyTorch 2.13's do."""

import sys
from dataclasses import dataclass, replace
from types import SimpleNamespace

import numpy as np
import pytest

import quern


@dataclass
class Tensor:
    # nanobind knows a framework by this.
    __module__ = "torch"

    memory: np.ndarray
    requires_grad: bool = False
    conj: bool = False
    neg: bool = False
    sparse: bool = False

    def __dlpack__(self, **options):
        # The negative bit is dropped without a word.
        if self.requires_grad or self.conj or self.sparse:
            raise BufferError("this tensor cannot be exported")
        return self.memory.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.memory.__dlpack_device__()

    def is_conj(self):
        return self.conj

    def is_neg(self):
        return self.neg

    def detach(self):
        return replace(self, requires_grad=False)

    def resolve_conj(self):
        return replace(self, memory=self.memory.conj(), conj=False)

    def resolve_neg(self):
        return replace(self, memory=-self.memory, neg=False)


@pytest.fixture(autouse=True)
def to_dlpack(monkeypatch):
    """The old exporter, which checks nothing."""
    module = SimpleNamespace(to_dlpack=lambda tensor: tensor.memory.__dlpack__())
    monkeypatch.setitem(sys.modules, "torch", module)
    monkeypatch.setitem(sys.modules, "torch.utils.dlpack", module)


Z = np.complex64([0, 1j, 0, 0, 0, 0, 0, 0, 0])
X = np.float32([[1, 2], [3, 4]])


def test_the_conjugate_bit_is_applied():
    assert quern.irfft(Tensor(Z, conj=True))[1] == pytest.approx(0.0478, abs=1e-4)
    everything = Tensor(Z, requires_grad=True, conj=True, neg=True)
    np.testing.assert_array_equal(quern.irfft(everything), quern.irfft(-Z.conj()))


@pytest.mark.parametrize(
    "call",
    [
        quern.tanh,
        lambda x: quern.convert(x, np.int8),
        lambda x: quern.filter2d(X, x),
        lambda x: quern.FullyConnected(x)(X),
        lambda x: quern.gemm(X, x),
    ],
)
def test_inputs_and_coefficients_are_read_by_value(call):
    np.testing.assert_array_equal(call(Tensor(X, neg=True)), call(-X))
    np.testing.assert_array_equal(call(Tensor(X, requires_grad=True)), call(X))


def test_a_type_that_numpy_reads_is_read_by_value_too():
    doubles = Tensor(X.astype(float), requires_grad=True, neg=True)
    np.testing.assert_array_equal(quern.convert(doubles, np.float32), -X)


@pytest.mark.parametrize(
    ("mark", "cure"),
    [("requires_grad", "detach"), ("conj", "resolve_conj"), ("neg", "resolve_neg")],
)
def test_out_must_be_plain(mark, cure):
    out = Tensor(np.zeros((2, 2), np.complex64), **{mark: True})
    with pytest.raises(ValueError, match=rf"out must be a plain tensor.*out.{cure}\(\)"):
        quern.rfft(X, out=out)
    assert not out.memory.any()
    plain = getattr(out, cure)()
    assert quern.rfft(X, out=plain) is plain
    np.testing.assert_array_equal(plain.memory, np.fft.rfft(X))


def test_any_other_refusal_stands():
    refusing = Tensor(np.zeros_like(X), sparse=True)
    for call in (lambda: quern.tanh(refusing), lambda: quern.tanh(X, out=refusing)):
        with pytest.raises(TypeError, match="this tensor cannot be exported"):
            call()
    assert not refusing.memory.any()


def test_a_producer_from_before_dlpack_had_versions():
    class Old(Tensor):
        def __dlpack__(self, stream=None):
            return self.memory.__dlpack__()

    out = Old(np.zeros_like(X))
    quern.tanh(Old(X), out=out)
    np.testing.assert_array_equal(out.memory, quern.tanh(X))
