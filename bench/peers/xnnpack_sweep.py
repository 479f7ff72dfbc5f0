"""Convolutions over channel counts, groups, strides and kernel sizes, for the heat map."""

from collections.abc import Iterator

from compare import is_chosen, report, require_same, time_in_turns
from xnnpack_convolution import Convolution

# The channels at each side of the image, which shrinks as they grow, as in a network.
CHANNELS = {56: [1, 2, 3, 4, 6, 8, 12, 16, 24], 28: [32, 58, 64, 116, 128], 14: [256, 512, 1024]}
# The inputs and outputs of a group, or None for a single group, and each kernel's side and stride.
KINDS = {
    "Depthwise": ((1, 1), [(3, 1), (3, 2), (5, 1), (5, 2), (7, 1)]),
    "Multiplier of 2,": ((1, 2), [(3, 1), (3, 2)]),
    "Groups of 2,": ((2, 2), [(3, 1), (3, 2)]),
    "Groups of 4,": ((4, 4), [(1, 1), (3, 1), (3, 2)]),
    "Groups of 8,": ((8, 8), [(1, 1), (3, 1), (3, 2)]),
    "Groups of 16,": ((16, 16), [(1, 1), (3, 1), (3, 2)]),
    "Dense": (None, [(1, 1), (3, 1), (3, 2), (5, 1)]),
}
MOST_PRODUCTS = 250e6


def cases() -> Iterator[tuple[str, Convolution]]:
    """Each with its row and column of the map, which a colon parts."""
    columns = [(side, channels) for side, counts in CHANNELS.items() for channels in counts]
    for kind, (group, windows) in KINDS.items():
        for kernel, stride in windows:
            for side, channels in columns:
                inputs, outputs = group or (channels, channels)
                groups, rest = divmod(channels, inputs)
                layer = Convolution(kernel, stride, channels, groups * outputs, groups, side)
                products = (side * kernel / stride) ** 2 * channels * outputs
                if rest == 0 and products <= MOST_PRODUCTS:
                    yield f"{kind} {layer.window}: {channels} at {side}×{side}", layer


def main() -> None:
    """The cases are many, so each has few turns, and the calls' own cost is timed once."""
    call, model = Convolution(1, 1, 2, 2, 2, 1).prepare()
    our_call, their_call = time_in_turns([call, model.invoke])
    for work, layer in cases():
        if is_chosen(work):
            call, model = layer.prepare()
            ours, theirs = time_in_turns([call, model.invoke], 5)
            require_same(call(), model.output(), 6e-5)
            report(work, "XNNPACK", ours - our_call, theirs - their_call)


if __name__ == "__main__":
    main()
