"""The README's table, which lies between two markers: each kind of work, and its strongest peer."""

import re
from statistics import geometric_mean

from performance.record import Record, Row

START, END = "<!-- Written by tools/dev bench. -->\n", "<!-- End of the headline ratios. -->"

# What the README calls a kind of work, and a pattern for "comparison: work". A case is of the first
# kind that matches. One that matches none is listed under its comparison's name, so none is hidden.
KINDS = {
    "Whisper tiny and base, in f32 and int8": r"^runtimes_whisper:",
    "SmolLM2-135M in Q4_0": r": SmolLM2",
    "Image classifiers, whole": r"_(mobile_networks|resnet18|mobilenetv2):",
    "Grouped convolution": r": (Groups|Multiplier) of|groups=(?!1,)",
    "Depthwise convolution": r": Depthwise",
    "1×1 convolution": r": (Conv|Dense|Dense conv) 1×1",
    "3×3 and other convolution": r": (Conv|Dense|Transposed) ",
    "Pooling and squeeze-and-excite": r": (Max|Average|Global average) pooling|: Squeeze-and",
    "GGUF's blocks of 4 to 8 bits": r"^ggml_fully_connected:",
    "int8 convolution": r": int8 (conv|depthwise)",
    "int8 fully connected": r": int8 fully connected|dynamic int8",
    "Other int8 layers": r": int8 ",
    "Fully connected": r": Fully connected",
    "GEMM, and the STFT against a basis": r"^onednn_(gemm|basis_stft):",
    "GEMM with few rows or columns": r": GEMM",
    "Batched GEMM of small matrices": r": Batched GEMM",
    "Attention": r": Attention",
    "Softmax, layer norm and GELU": r"^runtimes_rows:",
    "Element-wise work and changes of layout": r"_(broadcasting|layouts|tiny_call|elementwise):",
    "FFT": r": (Real|Inverse real|Complex) FFT",
    "Whisper's whole log-mel, beside its FFTs alone": r": Whisper('s)? log-mel",
    "Kaldi's fbank": r": Kaldi fbank",
    "TFLM's microfrontend": r": Microfrontend",
    "Resampling from an odd rate, such as 44,101 Hz": r": Resampling from an odd rate",
    "Resampling between the usual rates": r": Resampling",
    "2-D filter": r"^opencv_filter:",
    "Antialiased resize": r": (Bicubic|Bilinear|Lanczos) resize",
    "Camera frames, other resizes and conversion": r"^opencv_(blob|camera|convert):|: Photo of",
}


def span(ratios: list[float]) -> str:
    ends = (f"{ratio:.3g}" for ratio in (min(ratios), max(ratios)))
    return "–".join(dict.fromkeys(ends)) + "×"


def is_a_case(row: Row, isa: str) -> bool:
    """Whether it times one piece of work, as Quern would run it, beside another library."""
    is_capped = row.work.endswith("AVX2") and isa != "avx2"
    is_derived = re.search("geometric mean|forced$", row.work) is not None
    return row.is_time and not (is_capped or is_derived or row.peer.startswith("Quern"))


def library(peer: str) -> str:
    """The name alone, without a version or settings."""
    return re.split(r",|'s | in |[ -]\d", peer)[0].replace("fftw", "FFTW")


def ratios_by_kind(record: Record) -> dict[str, dict[str, list[float]]]:
    """Each kind that has a case, with the ratios against each of its peers."""
    kinds: dict[str, dict[str, list[float]]] = {kind: {} for kind in KINDS}
    for name, rows in record.tables_in("peers").items():
        for row in rows:
            if is_a_case(row, record.machine.isa):
                case = f"{name}: {row.work}"
                kind = next((kind for kind in KINDS if re.search(KINDS[kind], case)), f"`{name}`")
                kinds.setdefault(kind, {}).setdefault(library(row.peer), []).append(row.ratio)
    return {kind: peers for kind, peers in kinds.items() if peers}


def lost(ratios: list[float]) -> int:
    return sum(ratio < 1 for ratio in ratios)


def strongest(peers: dict[str, list[float]]) -> str:
    """Wins come before the mean, so that a kind with a lost case always shows one."""

    def strength(peer: str) -> tuple[float, float]:
        return lost(peers[peer]) / len(peers[peer]), -geometric_mean(peers[peer])

    return max(peers, key=strength)


def rewrite(readme: str, record: Record) -> str:
    lines = [
        f"On one thread of this CPU: {record.machine.cpu}, using {record.machine.isa}.",
        "",
        "| Work | Strongest peer | Quern's speed over the peer's | Cases lost |",
        "|---|---|--:|--:|",
    ]
    for kind, peers in ratios_by_kind(record).items():
        peer = strongest(peers)
        ratios = peers[peer]
        lines.append(f"| {kind} | {peer} | {span(ratios)} | {lost(ratios)} of {len(ratios)} |")
    table = "\n".join([*lines, "", ""])
    return readme[: readme.index(START) + len(START)] + table + readme[readme.index(END) :]
