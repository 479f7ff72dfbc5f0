"""One f32 convolution with "same" padding, in Quern and in XNNPACK."""

from typing import NamedTuple

import quern
from litert_model import LiteRT, Model
from samples import random_tensor
from xnnpack_timing import Pair

CLAMPS = {"relu": (0, None), "relu6": (0, 6)}


class Convolution(NamedTuple):
    kernel: int
    stride: int
    inputs: int
    outputs: int
    groups: int
    side: int
    activation: str | None = None

    @property
    def window(self) -> str:
        return f"{self.kernel}×{self.kernel}" + f" stride {self.stride}" * (self.stride > 1)

    def prepare(self) -> Pair:
        """XNNPACK fuses only a clamp, so other activations are nodes of their own there."""
        x, bias = random_tensor(1, self.side, self.side, self.inputs), random_tensor(self.outputs)
        weight = random_tensor(self.outputs, self.inputs // self.groups, self.kernel, self.kernel)
        clamp = CLAMPS.get(self.activation or "")
        conv = quern.Conv2d(
            weight,
            bias,
            self.stride,
            "same",
            groups=self.groups,
            clamp=clamp or (None, None),
            activation=None if clamp else self.activation,
        )
        y = conv(x)
        model = Model()
        fused = str(self.activation).upper() if clamp else "NONE"
        end = model.convolution(model.input(x), weight, bias, stride=self.stride, activation=fused)
        if self.activation == "hardswish":
            end = model.operator("HARD_SWISH", [end], end.shape)
        if self.activation == "silu":
            gate = model.operator("LOGISTIC", [end], end.shape)
            end = model.operator("MUL", [end, gate], end.shape)
        return lambda: conv(x, out=y), LiteRT(model, [end])
