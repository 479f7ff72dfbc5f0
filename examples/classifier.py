"""What the photo classifiers share: timm's weights, image files and the command line."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from PIL import Image, ImageOps, UnidentifiedImageError
from PIL.TiffImagePlugin import BITSPERSAMPLE, TiffImageFile
from safetensors import SafetensorError
from safetensors.numpy import load_file

from quern.typing import Array

LABELS = Path(__file__).parent / "data/imagenet-labels.txt"
FORMATS = ["JPEG", "PNG", "WEBP", "AVIF", "TIFF", "BMP", "GIF", "PPM", "JPEG2000", "TGA"]
BATCH_NORM_EPSILON = 1e-5

Weights = dict[str, Array]
# From a photo, a model's name or folder and a thread count, to logits and probabilities.
Classify = Callable[[Path, str, int], tuple[Array, Array]]


def load_weights(model: str) -> Weights:
    """From a folder, or else from the Hugging Face repository of that name."""
    name = "model.safetensors"
    return load_file(Path(model, name) if Path(model).is_dir() else hf_hub_download(model, name))


def fold_batch_norm(weights: Weights, conv: str, norm: str) -> tuple[Array, Array]:
    """The weight and bias of one convolution that does the work of both layers."""
    variance = weights[f"{norm}.running_var"].astype(float)
    scale = weights[f"{norm}.weight"] / np.sqrt(variance + BATCH_NORM_EPSILON)
    weight = weights[f"{conv}.weight"] * scale[:, None, None, None]
    bias = weights[f"{norm}.bias"] - weights[f"{norm}.running_mean"] * scale
    return weight.astype(np.float32), bias.astype(np.float32)


def _decode(path: Path) -> Image.Image:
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


def read_photo(path: Path) -> Image.Image:
    """The picture as a viewer shows it: upright, on white, in 8-bit RGB."""
    try:
        return _decode(path)
    except UnidentifiedImageError:
        raise ValueError(f"{path}: cannot be read as any of {', '.join(FORMATS)}") from None
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise ValueError(f"{path}: {error}") from error


def print_labels(classify: Classify, network: str, model: str, description: str | None) -> None:
    """Prints the five likeliest labels of the photo that the command line names."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("photo", type=Path)
    parser.add_argument("--model", default=model, help="a Hugging Face name, or a folder")
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    try:
        logits, probabilities = classify(arguments.photo, arguments.model, arguments.threads)
    except (OSError, ValueError) as error:
        parser.exit(1, f"{parser.prog}: {error}\n")
    except (KeyError, SafetensorError) as error:
        parser.exit(1, f"{parser.prog}: {arguments.model} is not timm's {network}: {error}\n")
    labels = LABELS.read_text(encoding="utf-8").splitlines()
    try:
        for index in np.argsort(-logits.astype(float), kind="stable")[:5]:
            print(f"{probabilities[index]:6.1%}  {labels[index]}", flush=True)
    except OSError as error:
        sys.stdout = None  # Or Python would try again as it exits.
        parser.exit(1, f"{parser.prog}: cannot write the standard output: {error}\n")
