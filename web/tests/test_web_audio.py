"""The audio front ends, against the Python package."""

import math

import numpy as np
import pytest
import soundfile
from bridge import ROOT, Call, assert_close, cases, floats

import quern

PCM = soundfile.read(ROOT / "examples/data/speech.wav", start=8000, frames=12000, dtype="int16")[0]
SPEECH = (PCM / 32768).astype(np.float32)
CLIPS = SPEECH.reshape(2, 3, -1)

OPERATORS = cases(
    ("Stft", Call(), SPEECH),
    ("Stft", Call(fft_size=401, window_length=300, spectrum="power", window="hamming"), PCM),
    ("Stft", Call(fft_size=1031, hop=99, pad_mode="reflect", spectrum="magnitude"), SPEECH),
    ("Stft", Call(fft_size=64, window=floats(50), framing="uncentered", i16_scale=1.0), PCM),
    ("Stft", Call(fft_size=96, window="sine", symmetric_window=True, clip_length=13000), SPEECH),
    ("Istft", Call(fft_size=256), quern.Stft(256)(SPEECH)),
    ("LogMel", Call(), SPEECH),
    ("LogMel", Call(sample_rate=44100, mel_scale="htk", mel_norm="peak", log_offset=1e-3), PCM),
    ("LogMel", Call(preset="librosa", sample_rate=16000, mel_count=40), SPEECH),
    ("LogMel", Call(preset="librosa", logarithm="decibels"), np.zeros(3000, np.float32)),
    ("LogMel", Call(preset="librosa", logarithm="decibels", spectrum="magnitude"), PCM * 0),
    ("LogMel", Call(preset="whisper", clip_length=0, layout="frame_by_mel"), SPEECH),
    ("LogMel", Call(preset="whisper", sample_rate=11025, clip_length=0), floats(4000)),
    ("LogMel", Call(preset="kaldi"), PCM),
    ("LogMel", Call(preset="kaldi", sample_rate=8000, window_length=300, window="hann"), PCM),
    ("LogMel", Call(preset="kaldi", logarithm="none", log_floor=2.0), PCM * 0),
    ("Mfcc", Call(clamp_range=math.inf, lifter=10.0), SPEECH),
    ("Mfcc", Call(preset="kaldi"), PCM),
    ("Mfcc", Call(preset="kaldi", mel_count=30, energy="windowed", htk_order=True), PCM),
    ("Resampler", Call(16000, 44100), PCM),
    ("Resampler", Call(48000, 16000, quality="high"), SPEECH),
    ("Resampler", Call(3, 2, zero_crossings=4, kaiser_beta=8.0), SPEECH),
    ("MicroFrontend", Call(), PCM),
    ("MicroFrontend", Call(preset="microwakeword"), PCM),
    ("MicroFrontend", Call(preset="micro_speech", log=False), PCM),
    (
        "MicroFrontend",
        Call(
            sample_rate=1000,
            window_ms=4,
            hop_ms=4,
            channels=1,
            min_frequency=1.0,
            max_frequency=200.0,
        ),
        PCM,
    ),
)


def tolerance(name):
    return 0 if name == "MicroFrontend" else 1e-4


def as_pairs(x):
    return np.stack([x.real, x.imag], -1) if x.dtype == np.complex64 else x


@pytest.mark.parametrize(("name", "settings", "x"), **OPERATORS)
def test_a_clip_and_its_stream(audio_js, name, settings, x):
    expected = settings.in_python(getattr(quern, name))(x)
    whole, first, second = audio_js(
        """
        const op = new q[name](...settings);
        const stream = () => {
          const [length, ...tail] = x.shape;
          const cuts = [0, 1, 1, length >> 2, length];
          const size = x.data.length / length;
          const parts = cuts.slice(1).map((end, i) => op.process({
            data: x.data.subarray(cuts[i] * size, end * size), shape: [end - cuts[i], ...tail] }));
          parts.push(op.flush());
          op.reset();
          return parts;
        };
        return [op.run(x), stream(), stream()];
        """,
        name=name,
        settings=settings.in_javascript(),
        x=as_pairs(x),
    )
    assert_close(whole, expected, tolerance(name))
    time = np.argmax(np.not_equal(first[1].shape, whole.shape))
    for parts in first, second:
        assert_close(np.concatenate(parts, time), expected, tolerance(name))


@pytest.mark.parametrize("name", ["Stft", "LogMel", "Mfcc", "MicroFrontend"])
def test_a_batch(audio_js, name):
    audio_js.check(name, Call(), Call(PCM.reshape(2, 1, -1)), tolerance(name))


@pytest.mark.parametrize(
    ("name", "call"),
    **cases(
        ("whisper_log_mel", Call(SPEECH)),
        ("whisper_log_mel", Call(CLIPS, n_mels=128, pad=False)),
        ("kaldi_fbank", Call(PCM)),
        ("kaldi_fbank", Call(PCM, num_mel_bins=40, snip_edges=False, sample_rate=8000)),
        ("kaldi_fbank", Call(PCM[:10])),
        ("kaldi_mfcc", Call(PCM)),
        ("kaldi_mfcc", Call(PCM, num_ceps=20, num_mel_bins=40, snip_edges=False)),
        ("librosa_mfcc", Call(SPEECH)),
        ("librosa_mfcc", Call(CLIPS, n_mfcc=13, sample_rate=16000)),
        ("resample", Call(CLIPS, 44100, 16000)),
        ("resample", Call(PCM, 16000, 48000, quality="high")),
        ("resample", Call(PCM[:0], 2, 1)),
        ("clamp_log_mel", Call(floats(2, 3, 40), 0.5)),
        ("clamp_whisper_log_mel", Call(floats(2, 3, 40) * 10)),
    ),
)
def test_function(audio_js, name, call):
    audio_js.check(name, call, within=1e-4)


def test_the_inverse_gives_the_clip_back(audio_js):
    code = "return new q.Istft().run(new q.Stft().run(x.data), { length: x.data.length })"
    assert_close(audio_js(code, x=SPEECH), SPEECH, 1e-5)


def test_a_stream_takes_another_type_after_a_reset(audio_js):
    a, b, delay = audio_js(
        """
        const op = new q.Resampler(2, 1);
        const a = op.process(x);
        op.reset();
        return [a, op.process(pcm), op.delay];
        """,
        x=SPEECH,
        pcm=PCM,
    )
    assert_close(a, b)
    assert delay == quern.Resampler(2, 1).delay == len(PCM) // 2 - len(a)


def test_dropped_samples_are_counted_and_warned_of_once(audio_js):
    assert audio_js(
        """
        const [warn, warnings] = [console.warn, []];
        console.warn = (text) => warnings.push(text);
        const op = new q.LogMel({ preset: "whisper", clipLength: 1000 });
        for (let i = 0; i < 4; i++) op.process(new Float32Array(600));
        console.warn = warn;
        return [op.droppedCount, warnings.length];
        """
    ) == [1400, 1]
