"""The layers of timm's MobileNetV2, MobileNetV3-small and EfficientNet-B0, by timm's names."""

from typing import NamedTuple

from classifier import Weights


class Layer(NamedTuple):
    """A convolution, or after a global pooling a fully connected layer."""

    name: str
    activation: str | None = None
    # Its batch norm. Without one, it has a bias.
    norm: str = ""
    stride: int = 1


class Excitation(NamedTuple):
    """Squeeze-and-excite: these turn the channels' means into a factor for each channel."""

    reduce: Layer
    expand: Layer


class Block(NamedTuple):
    layers: list[Layer]
    # It comes before the last layer.
    excitation: Excitation | None = None
    # Whether the block's input is added to its result.
    has_shortcut: bool = False


class Architecture(NamedTuple):
    title: str
    # On Hugging Face.
    model: str
    # The stem and the last convolution are blocks too.
    blocks: list[Block]
    # These follow the global pooling.
    head: list[Layer]


class Stage(NamedTuple):
    block_count: int
    # Of the first block.
    stride: int
    activation: str
    # The two activations of its squeeze-and-excite.
    gate: tuple[str, str] | None = None


def _block(number: int, index: int, stage: Stage) -> Block:
    """An inverted residual: it widens, filters and narrows. The first stage's do not widen."""
    name, stride = f"blocks.{number}.{index}", stage.stride if index == 0 else 1
    kinds = ["pw", "dw", "pwl"] if number else ["dw", "pw"]
    layers = [
        Layer(
            f"{name}.conv_{kind}",
            None if kind == kinds[-1] else stage.activation,
            f"{name}.bn{place}",
            stride if kind == "dw" else 1,
        )
        for place, kind in enumerate(kinds, 1)
    ]
    excitation = None
    if stage.gate:
        names = f"{name}.se.conv_reduce", f"{name}.se.conv_expand"
        excitation = Excitation(*map(Layer, names, stage.gate))
    return Block(layers, excitation, index > 0)


def _blocks(stages: list[Stage], last: Layer) -> list[Block]:
    stem = Layer("conv_stem", last.activation, "bn1", 2)
    body = [_block(n, i, stage) for n, stage in enumerate(stages) for i in range(stage.block_count)]
    return [Block([stem]), *body, Block([last])]


_STRIDES = [1, 2, 2, 2, 1, 2, 1]
_HARD_GATE = ("relu", "hardsigmoid")

MOBILENET_V2 = Architecture(
    "MobileNetV2",
    "timm/mobilenetv2_100.ra_in1k",
    _blocks(
        [Stage(n, s, "relu6") for n, s in zip([1, 2, 3, 4, 3, 3, 1], _STRIDES, strict=True)],
        Layer("conv_head", "relu6", "bn2"),
    ),
    [Layer("classifier")],
)
MOBILENET_V3_SMALL = Architecture(
    "MobileNetV3-small",
    "timm/mobilenetv3_small_100.lamb_in1k",
    _blocks(
        [
            Stage(1, 2, "relu", _HARD_GATE),
            Stage(2, 2, "relu"),
            Stage(3, 2, "hardswish", _HARD_GATE),
            Stage(2, 1, "hardswish", _HARD_GATE),
            Stage(3, 2, "hardswish", _HARD_GATE),
        ],
        Layer("blocks.5.0.conv", "hardswish", "blocks.5.0.bn1"),
    ),
    [Layer("conv_head", "hardswish"), Layer("classifier")],
)
EFFICIENTNET_B0 = Architecture(
    "EfficientNet-B0",
    "timm/efficientnet_b0.ra_in1k",
    _blocks(
        [
            Stage(n, s, "silu", ("silu", "sigmoid"))
            for n, s in zip([1, 2, 2, 3, 3, 4, 1], _STRIDES, strict=True)
        ],
        Layer("conv_head", "silu", "bn2"),
    ),
    [Layer("classifier")],
)
ARCHITECTURES = [MOBILENET_V2, MOBILENET_V3_SMALL, EFFICIENTNET_B0]


def recognise(weights: Weights) -> Architecture:
    """The one whose layers are exactly those of the weights."""
    present = {name.removesuffix(".weight") for name, array in weights.items() if array.ndim > 1}
    for architecture in ARCHITECTURES:
        blocks, head = architecture.blocks, architecture.head
        layers = [layer for b in blocks for layer in (*b.layers, *(b.excitation or ()))]
        if present == {layer.name for layer in layers + head}:
            return architecture
    raise KeyError("it has other layers")
