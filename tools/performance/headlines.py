"""The README's table of headline ratios, which lies between two markers."""

import re

from performance.record import Record

START, END = "<!-- Written by tools/dev bench. -->\n", "<!-- End of the headline ratios. -->"

# What the README calls it, the comparison that prints it, and a pattern for its work and peer.
HEADLINES = [
    ("Transcribing with whisper-tiny and -base in f32", "runtimes_whisper", r" in f32.* \| "),
    ("Transcribing with whisper-tiny and -base in int8", "runtimes_whisper", r" in int8.* \| "),
    ("3×3 convolution, mean of ten shapes", "onednn_conv2d", r"geometric mean \| oneDNN"),
    ("3×3 convolution, mean of ten shapes", "ncnn_conv2d", r"geometric mean \| ncnn"),
    ("Depthwise layers of three mobile networks, mean", "xnnpack_depthwise", r"geometric mean"),
    ("Mobile networks' 1×1 layers and stems, means", "xnnpack_pointwise", r"geometric mean"),
    ("Fully connected, 1 to 8 rows", "xnnpack_fully_connected", r"^Fully connected"),
    ("GEMM with one row or one column", "numpy_gemm", r"^GEMM (1×|\d+×1×)"),
    ("Softmax, layer norm and GELU, in cache", "runtimes_rows", r"^(Softmax|Layer norm|GELU)"),
    ("NCHW to and from NHWC, 2 to 256 channels", "numpy_layouts", r"\d \| NumPy"),
    ("MobileNetV2, V3-small and EfficientNet-B0", "runtimes_mobile_networks", r"224 \| "),
    ("ResNet-18 at 224×224", "runtimes_resnet18", r"224 \| "),
    ("int8 3×3, 1×1, depthwise and fully connected", "runtimes_int8_layers", r"geometric mean"),
    ("GGUF's four formats, 1 and 256 rows", "ggml_fully_connected", r"batch (1|256)\b"),
    ("SmolLM2-135M in Q4_0, prompt and generating", "llama_cpp_smollm2", r"^SmolLM2"),
    ("MobileNetV2 in int8 at 224×224", "litert_mobilenetv2", r"^MobileNetV2"),
    ("Real FFT of 256 to 4096, one frame, mean", "ipp_rfft", r"one frame, geometric mean"),
    ("Real FFT of 256 to 4096, 200 frames, mean", "ipp_rfft", r"200 frames, geometric mean"),
    ("Whisper's whole log-mel of 30 s", "scipy_fft", r"^Whisper"),
    ("Kaldi's fbank", "kaldi_fbank", r"in one call"),
    ("High-quality resampling, the usual rates", "soxr_resample", r"^Resampling mono"),
    ("TFLM's microfrontend", "speech", r"^Microfrontend.* in one call"),
    ("2-D filter of 1920×1080, mean of six", "opencv_filter", r"geometric mean"),
    ("Bicubic and bilinear resize, mean of 20", "fast_image_resize", r"geometric mean"),
    ("A 1080p NV12 frame to a 640×640 input", "opencv_camera", r"1920x1080 to a letterboxed 640"),
    ("tanh of 4,096 elements", "libmvec_elementwise", r"^tanh.*, {isa} "),
]


def span(ratios: list[float]) -> str:
    ends = (f"{ratio:.3g}" for ratio in (min(ratios), max(ratios)))
    return "–".join(dict.fromkeys(ends)) + "×"


def rewrite(readme: str, record: Record) -> str:
    tables, cpu, isa = record.tables_in("peers"), record.machine.cpu, record.machine.isa
    label = isa.upper().replace("512", "-512")
    lines = ["| Work | Peer | Quern's speed over the peer's |", "|---|---|--:|"]
    for work, name, pattern in HEADLINES:
        ratios: dict[str, list[float]] = {}
        for row in tables.get(name, []):
            if re.search(pattern.format(isa=label), f"{row.work} | {row.peer}"):
                ratios.setdefault(row.peer, []).append(row.ratio)
        if name in tables and not ratios:
            raise ValueError(f"No row of {name} matches the headline: {work}")
        lines += [f"| {work} | {peer} | {span(values)} |" for peer, values in ratios.items()]
    table = "\n".join([f"On one thread of this CPU: {cpu}, using {isa}.", "", *lines, "", ""])
    return readme[: readme.index(START) + len(START)] + table + readme[readme.index(END) :]
