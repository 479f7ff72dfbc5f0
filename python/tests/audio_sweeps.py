"""The signals and the options over which audio features are compared with their sources."""

import random

import numpy as np
import pytest
from signals import NOISE, SPEECH

SIGNALS = {"speech": SPEECH, "silence": np.zeros(8000, np.int16), "clipped noise": NOISE}


def signals(*shortest):
    named = {**SIGNALS, **{f"{n} samples": NOISE[:n] for n in shortest}}
    return pytest.mark.parametrize("samples", named.values(), ids=named)


def sweep(table, mixtures):
    """Each value of each option alone, and then seeded mixtures of them."""
    cases = [{name: value} for name, (_, values) in table.items() for value in values]
    rng = random.Random(0)
    for _ in range(mixtures):
        cases.append({name: rng.choice(table[name][1]) for name in rng.sample(list(table), 3)})
    return pytest.mark.parametrize("changes", cases, ids=str)


def sets(group, field, value=lambda ours: ours):
    """Sets one of kaldi-native-fbank's options from one of ours."""
    return lambda options, ours: setattr(getattr(options, group, options), field, value(ours))


def sets_samples(field):
    def set_milliseconds(options, count):
        frames = options.frame_opts
        setattr(frames, field, (count + 0.5) * 1000 / frames.samp_freq)

    return set_milliseconds


# The rate comes first, as lengths in samples depend on it.
KALDI_OPTIONS = {
    "sample_rate": (sets("frame_opts", "samp_freq"), [8000, 11025, 22050, 32000, 44100, 48000]),
    "window_length": (sets_samples("frame_length_ms"), [128, 256, 257, 320, 512, 513, 1600]),
    "hop": (sets_samples("frame_shift_ms"), [80, 161, 400, 700]),
    "window": (
        sets("frame_opts", "window_type", lambda ours: {"hann": "hanning"}.get(ours, ours)),
        ["hann", "hanning", "hamming", "blackman", "sine", "rectangular", "povey"],
    ),
    "framing": (
        sets("frame_opts", "snip_edges", lambda ours: ours == "kaldi_snip_edges"),
        ["kaldi_keep_edges"],
    ),
    "preemphasis": (sets("frame_opts", "preemph_coeff"), [0, 0.5, 1]),
    "remove_mean": (sets("frame_opts", "remove_dc_offset"), [False]),
    "mel_count": (sets("mel_opts", "num_bins"), [3, 40, 80]),
    "min_frequency": (sets("mel_opts", "low_freq"), [0, 300]),
    "max_frequency": (sets("mel_opts", "high_freq"), [-400, 3700]),
    "spectrum": (sets("", "use_power", lambda ours: ours == "power"), ["magnitude"]),
    "logarithm": (sets("", "use_log_fbank", lambda ours: ours != "none"), ["none"]),
    "log_floor": (sets("", "eps"), [1e5]),
}


def configured(options, table, changes):
    """kaldi-native-fbank's options with no dither, and the changes in the table's order."""
    options.frame_opts.dither = 0
    for name, (apply, _) in table.items():
        if name in changes:
            apply(options, changes[name])
    return options


def kaldi_frames(computer, options, audio, width):
    stream = computer(options)
    stream.accept_waveform(options.frame_opts.samp_freq, audio.tolist())
    stream.input_finished()
    frames = [stream.get_frame(i) for i in range(stream.num_frames_ready)]
    return np.float32(frames).reshape(-1, width)
