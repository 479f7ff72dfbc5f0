"""Tests and benchmarks are named after their files, and a released name never goes away."""

# Each former name, and the programs that now hold its cases.
FORMER_TESTS = {
    "f32_frame_io": ["f32_transpose", "f32_widen"],
    "f32_signal": ["f32_preemphasis", "f32_reduce", "f32_rescale", "f32_vbinary", "f32_widen"],
    "layers": ["fully_connected", "gemm", "pooling"],
}

FORMER_BENCHMARKS = {
    "f32_frame_io": ["f32_transpose", "f32_widen"],
    "f32_signal": ["f32_preemphasis", "f32_reduce", "f32_rescale", "f32_vbinary", "f32_widen"],
    "layers": ["matmul", "pool2d"],
}

def programs(rule, sources, former_names = {}, **kwargs):
    """Makes a program of each source file.

    Args:
      rule: cc_test or cc_binary.
      sources: The files.
      former_names: Each also becomes a program, which wildcards leave out. An alias could not stand
        for two programs, and `bazel test` would not run it.
      **kwargs: For the rule.
    """
    source_of = {source.split("/")[-1][:-len(".cc")]: source for source in sources}
    for name, source in source_of.items():
        rule(name = name, srcs = [source], **kwargs)
    for name, parts in former_names.items():
        rule(name = name, srcs = [source_of[part] for part in parts], tags = ["manual"], **kwargs)
