"""Builds an ncnn network at its best: f32, one thread, shape hints and pooled memory."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import ncnn
import numpy as np

import quern
from quern.typing import Array

FUSED_ACTIVATIONS: dict[str | None, str] = {
    None: "",
    "relu": "9=1",
    "relu6": "9=3 -23310=2,0.0,6.0",
    "sigmoid": "9=4",
    "hardswish": "9=6 -23310=2,0.16666667,0.5",
}
OTHER_ACTIVATIONS: dict[str | None, tuple[str, str]] = {
    "silu": ("Swish", ""),
    "hardsigmoid": ("HardSigmoid", "0=0.16666667 1=0.5"),
}


class Blob(NamedTuple):
    name: str
    side: int
    channels: int


class Graph:
    """Layers over square images. The numbered settings are those of ncnn's .param format."""

    def __init__(self, side: int, channels: int) -> None:
        self._lines: list[str] = []
        self._weights = bytearray()
        self._blob_count = 0
        self.input = self.layer("Input", [], shape=(side, channels))

    def layer(
        self,
        kind: str,
        inputs: Sequence[Blob],
        settings: str = "",
        shape: tuple[int, int] | None = None,
        weights: Sequence[Array] = (),
    ) -> Blob:
        """`shape` is the output's side and channels, if they change."""
        if weights:
            # A tag of zero means f32.
            self._weights += bytes(4) + b"".join(array.tobytes() for array in weights)
        return self._add(kind, inputs, 1, settings, shape or inputs[0][1:])[0]

    def split(self, x: Blob) -> list[Blob]:
        """A blob may have one reader only."""
        return self._add("Split", [x], 2, "", x[1:])

    def conv(
        self, x: Blob, weights: Sequence[Array], stride: int = 1, activation: str | None = None
    ) -> Blob:
        """`weights` are an OIHW kernel or a fully connected layer's matrix, and the bias."""
        weight = weights[0]
        outputs, inputs, kernel = *weight.shape[:2], weight.shape[-1]
        kind, settings = "InnerProduct", f"1=1 2={weight.size}"
        if weight.ndim == 4:
            groups = x.channels // inputs
            kind = "Convolution" if groups == 1 else "ConvolutionDepthWise"
            settings = f"1={kernel} 3={stride} 4={kernel // 2} 5=1 6={weight.size} 7={groups}"
        settings += f" 0={outputs} {FUSED_ACTIVATIONS.get(activation, '')}"
        y = self.layer(kind, [x], settings, ((x.side - 1) // stride + 1, outputs), weights)
        if activation in FUSED_ACTIVATIONS:
            return y
        kind, settings = OTHER_ACTIVATIONS[activation]
        return self.layer(kind, [y], settings)

    def _add(
        self, kind: str, inputs: Sequence[Blob], count: int, settings: str, shape: tuple[int, int]
    ) -> list[Blob]:
        outputs = [Blob(f"blob{self._blob_count + i}", *shape) for i in range(count)]
        self._blob_count += count
        names = " ".join(blob.name for blob in (*inputs, *outputs))
        hint = f"-23330={4 * count}" + f",3,{shape[0]},{shape[0]},{shape[1]}" * count
        self._lines.append(
            f"{kind} layer{len(self._lines)} {len(inputs)} {count} {names} {hint} {settings}\n"
        )
        return outputs

    def runner(self, image: Array, output: Blob) -> tuple[Callable[[], object], Array]:
        """A call with no layout conversion at either end, and its result as [H, W, C]."""
        allocators = ncnn.UnlockedPoolAllocator(), ncnn.UnlockedPoolAllocator()
        net = ncnn.Net()
        net.opt.num_threads = 1
        net.opt.blob_allocator, net.opt.workspace_allocator = allocators
        for option in ("fp16_packed", "fp16_storage", "fp16_arithmetic", "bf16_storage"):
            setattr(net.opt, f"use_{option}", False)
        with tempfile.TemporaryDirectory() as folder:
            layers, weights = Path(folder, "net.param"), Path(folder, "net.bin")
            layers.write_text(
                f"7767517\n{len(self._lines)} {self._blob_count}\n{''.join(self._lines)}"
            )
            weights.write_bytes(self._weights)
            if net.load_param(str(layers)) != 0 or net.load_model(str(weights)) != 0:
                raise RuntimeError("ncnn refused the network")

        def run(x: Any, keep_layout: bool) -> Any:
            result = ncnn.Mat()
            extractor = net.create_extractor()
            extractor.input(self.input.name, x)
            extractor.extract(output.name, result, int(keep_layout))
            return result

        planar = np.ascontiguousarray(image.transpose(2, 0, 1))
        widest = {"avx512": 16, "avx2": 8}.get(quern.info()["isa"], 4)
        lanes = next(n for n in (16, 8, 4, 1) if n <= widest and image.shape[-1] % n == 0)
        packed = ncnn.Mat()
        ncnn.convert_packing(ncnn.Mat(planar).clone(), packed, lanes, ncnn.Option())
        result = np.array(run(packed, False)).reshape(-1, output.side, output.side)
        # The allocators must outlive the network.
        _ALLOCATORS.extend(allocators)
        return lambda: run(packed, True), result.transpose(1, 2, 0)


_ALLOCATORS: list[object] = []
