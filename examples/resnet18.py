"""Prints the five likeliest labels of a photo, with every layer of ResNet-18 run by Quern.

It needs `pip install pillow safetensors huggingface_hub`.
"""

import argparse
import math
import sys
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from PIL import Image, ImageOps, UnidentifiedImageError
from PIL.TiffImagePlugin import BITSPERSAMPLE, TiffImageFile
from safetensors import SafetensorError
from safetensors.numpy import load_file

import quern
from quern.typing import Array

MODEL = "timm/resnet18.a1_in1k"
LABELS = Path(__file__).parent / "data/imagenet-labels.txt"
FORMATS = ["JPEG", "PNG", "WEBP", "AVIF", "TIFF", "BMP", "GIF", "PPM", "JPEG2000", "TGA"]
RELU = (0, math.inf)
BATCH_NORM_EPSILON = 1e-5

Weights = dict[str, Array]


def load_weights(model: str) -> Weights:
    """From a folder, or else from the Hugging Face repository of that name."""
    name = "model.safetensors"
    return load_file(Path(model, name) if Path(model).is_dir() else hf_hub_download(model, name))


def read_photo(path: Path) -> Image.Image:
    """The picture as a viewer shows it: upright, on white, in 8-bit RGB."""
    with Image.open(path, formats=FORMATS) as file:
        photo = ImageOps.exif_transpose(file)
        # Pillow's own conversion would clip these to 255. It opens a 16-bit PGM in the mode I.
        if photo.mode.startswith("I;16") or (photo.mode, file.format) == ("I", "PPM"):
            bits = file.tag_v2[BITSPERSAMPLE][0] if isinstance(file, TiffImageFile) else 16
            photo = Image.fromarray((np.asarray(photo) >> (bits - 8)).astype(np.uint8))
    if photo.mode in ("I", "F"):
        raise ValueError(f"mode {photo.mode} does not say which value is white. Convert it to PNG")
    white = Image.new("RGBA", photo.size, "white")
    return Image.alpha_composite(white, photo.convert("RGBA")).convert("RGB")


def load_photo(path: Path) -> Array:
    """The model's input, [224, 224, 3], as timm prepares it for evaluation."""
    try:
        photo = read_photo(path)
    except UnidentifiedImageError:
        raise ValueError(f"{path}: cannot be read as any of {', '.join(FORMATS)}") from None
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise ValueError(f"{path}: {error}") from error
    return quern.timm_preprocess(np.asarray(photo), 224, 0.95, layout="nhwc")


def fold_batch_norm(weights: Weights, conv: str, norm: str) -> tuple[Array, Array]:
    """The weight and bias of one convolution that does the work of both layers."""
    variance = weights[f"{norm}.running_var"].astype(float)
    scale = weights[f"{norm}.weight"] / np.sqrt(variance + BATCH_NORM_EPSILON)
    weight = weights[f"{conv}.weight"] * scale[:, None, None, None]
    bias = weights[f"{norm}.bias"] - weights[f"{norm}.running_mean"] * scale
    return weight.astype(np.float32), bias.astype(np.float32)


class Block:
    """Two 3×3 convolutions and a shortcut, which the second adds as it stores its result."""

    def __init__(self, weights: Weights, name: str) -> None:
        def folded(conv: str, norm: str) -> tuple[Array, Array]:
            return fold_batch_norm(weights, f"{name}.{conv}", f"{name}.{norm}")

        self.downsample = None
        if f"{name}.downsample.0.weight" in weights:
            self.downsample = quern.Conv2d(*folded("downsample.0", "downsample.1"), stride=2)
        stride = 2 if self.downsample else 1
        self.first = quern.Conv2d(*folded("conv1", "bn1"), stride=stride, padding=1, clamp=RELU)
        self.second = quern.Conv2d(*folded("conv2", "bn2"), padding=1, clamp=RELU)

    def __call__(self, x: Array, threads: int) -> Array:
        """Overwrites x, unless the block downsamples."""
        shortcut = self.downsample(x, threads=threads) if self.downsample else x
        return self.second(self.first(x, threads=threads), shortcut, out=shortcut, threads=threads)


class ResNet18:
    def __init__(self, weights: Weights) -> None:
        stem = fold_batch_norm(weights, "conv1", "bn1")
        self.stem = quern.Conv2d(*stem, stride=2, padding=3, clamp=RELU)
        self.blocks = [Block(weights, f"layer{i}.{j}") for i in range(1, 5) for j in range(2)]
        self.classifier = quern.FullyConnected(weights["fc.weight"], weights["fc.bias"])

    def __call__(self, x: Array, threads: int = 1) -> Array:
        """From images [..., H, W, 3] to logits [..., 1000]."""
        x = quern.max_pool2d(self.stem(x, threads=threads), 3, 2, 1, threads=threads)
        for block in self.blocks:
            x = block(x, threads)
        return self.classifier(quern.global_average_pool2d(x), threads=threads)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photo", type=Path)
    parser.add_argument("--model", default=MODEL, help="a Hugging Face name, or a folder")
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    try:
        x = load_photo(arguments.photo)
        logits = ResNet18(load_weights(arguments.model))(x, arguments.threads)
    except (OSError, ValueError) as error:
        parser.exit(1, f"{parser.prog}: {error}\n")
    except (KeyError, SafetensorError) as error:
        parser.exit(1, f"{parser.prog}: {arguments.model} is not timm's ResNet-18: {error}\n")
    labels = LABELS.read_text(encoding="utf-8").splitlines()
    odds = np.exp(logits - logits.max())
    try:
        for index in np.argsort(-logits)[:5]:
            print(f"{odds[index] / odds.sum():6.1%}  {labels[index]}", flush=True)
    except OSError as error:
        sys.stdout = None  # Or Python would try again as it exits.
        parser.exit(1, f"{parser.prog}: cannot write the standard output: {error}\n")


if __name__ == "__main__":
    main()
