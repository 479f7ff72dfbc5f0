"""An audio file gives the whole clip, or a message."""

import io
import struct
import subprocess

import numpy as np
import pytest
import soundfile
from files import wav

import quern


def encoded(samples, container, subtype=None, **tags):
    buffer = io.BytesIO()
    with soundfile.SoundFile(buffer, "w", 16000, 1, subtype, format=container) as file:
        for name, text in tags.items():
            setattr(file, name, text)
        file.write(samples)
    return buffer.getvalue()


def without_xing(mp3):
    """The header is the first frame. At 16 kHz, a frame is 4.5 bytes for each kbit/s."""
    assert b"Xing" in mp3[:40]
    kilobits = [0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160][mp3[2] >> 4]
    return mp3[kilobits * 9 // 2 :]


@pytest.fixture
def seconds(features, tmp_path):
    """The length that is read from a file, to within 10 ms."""

    def run(content, name="in"):
        (tmp_path / name).write_bytes(content)
        return len(features(tmp_path / name, "kaldi")) / 100 + 0.02

    return run


@pytest.fixture
def refusal(example, tmp_path):
    def run(content):
        path = tmp_path / "in"
        path.write_bytes(content)
        message = example("features", path, tmp_path / "a.npy", tmp_path / "a.png", fails=True)
        assert list(tmp_path.iterdir()) == [path]
        assert f"{path}: " in message
        return message

    return run


@pytest.mark.parametrize(
    "header",
    [
        {"size": 0xFFFFFFFF},
        {"size": 0x7FFFF000},
        {"size": 0},
        {"size": 0, "format_size": 40},
        {"size": 8000},
        {"after_data": b"id3 " + struct.pack("<I", 4000) + b"x" * 4000},
        {"after_data": b"ID3" + b"x" * 4000},
        {"after_data": bytes(4000)},
        {"format_size": 18},
        {"format_size": 40},
        {"before_data": b"LIST" + struct.pack("<I4s4sI6s", 18, b"INFO", b"ISFT", 6, b"Quern")},
    ],
    ids=lambda header: str(header)[:40],
)
def test_a_header_changes_nothing(features, speech, tmp_path, header):
    (tmp_path / "in.wav").write_bytes(wav(speech, **header))
    np.testing.assert_array_equal(features(tmp_path / "in.wav"), quern.whisper_log_mel(speech))


@pytest.mark.parametrize(
    ("name", "subtype", "gains"),
    [
        ("stereo.wav", "FLOAT", [1.5, 0.5]),
        ("six.wav", "PCM_16", [1] * 6),
        ("deep.wav", "PCM_24", [1]),
        ("packed.flac", "PCM_16", [1]),
    ],
)
def test_an_encoding_changes_nothing(features, speech, tmp_path, name, subtype, gains):
    soundfile.write(tmp_path / name, np.outer(speech / 32768, gains), 16000, subtype)
    np.testing.assert_array_equal(features(tmp_path / name), quern.whisper_log_mel(speech))


@pytest.mark.parametrize(
    "encoding",
    [
        *["WAV", "WAV FLOAT", "WAV IMA_ADPCM", "WAV GSM610", "WAVEX", "RF64", "W64", "AIFF", "AU"],
        *["CAF", "CAF ALAC_16", "NIST", "SVX", "FLAC", "OGG", "OGG OPUS", "MP3"],
    ],
)
@pytest.mark.parametrize("missing", [0, 30, 3000])
def test_a_file_is_whole_or_cut_short(seconds, refusal, speech, encoding, missing):
    content = encoded(speech, *encoding.split())
    if missing:
        assert "cut short" in refusal(content[:-missing])
    else:
        assert 2 <= seconds(content) < 2.05


@pytest.mark.parametrize("container", ["WAV", "AIFF", "OGG"])
def test_long_tags_hide_no_cut(refusal, speech, container):
    tags = dict.fromkeys(["title", "artist", "comment", "copyright"], "words " * 150)
    assert "cut short" in refusal(encoded(speech, container, **tags)[:-1000])


def test_a_cut_between_two_blocks(refusal, speech):
    ogg, flac = encoded(speech, "OGG"), encoded(speech, "FLAC")
    assert "cut short" in refusal(ogg[: ogg.rindex(b"OggS")])
    assert "cut short" in refusal(flac[: flac.rindex(b"\xff\xf8")])


@pytest.mark.parametrize("container", ["FLAC", "OGG", "MP3"])
def test_a_tag_at_the_end_is_no_damage(seconds, speech, container):
    assert seconds(encoded(speech, container) + b"TAG" + bytes(125)) == pytest.approx(2)


@pytest.mark.parametrize(
    "start", [b"", b"ID3\3\0\0\0\1\0\0" + bytes(1 << 14), b"junk" * 50], ids=len
)
def test_an_mp3_with_no_length_is_read_to_its_end(seconds, start):
    # The loud start has the highest bit rate, so a length guessed from it is far too short.
    clip = np.concatenate([np.random.default_rng(0).uniform(-0.5, 0.5, 4000), np.zeros(28000)])
    assert 2 <= seconds(start + without_xing(encoded(clip, "MP3")), "in.mp3") < 2.15


def test_an_mp3_with_no_length_is_cut_within_a_frame(refusal, speech):
    assert "cut short" in refusal(without_xing(encoded(speech, "MP3"))[:-10])


@pytest.mark.parametrize("container", ["MP3", "OGG"])
def test_joined_files_are_not_taken_for_the_first(refusal, speech, container):
    assert "goes on after the 2.00 s" in refusal(encoded(speech, container) * 2)


def test_a_size_of_0_before_compressed_samples(refusal, speech):
    content = bytearray(encoded(speech, "WAV", "MS_ADPCM"))
    struct.pack_into("<I", content, content.index(b"data") + 4, 0)
    assert "goes on after the 0.00 s" in refusal(content)


def test_a_file_with_no_header_is_known_by_its_name(seconds, speech):
    assert seconds(encoded(speech, "RAW", "GSM610"), "in.gsm") == pytest.approx(4)


def test_an_empty_file(refusal):
    assert "empty" in refusal(b"")


@pytest.mark.parametrize("container", ["WAV", "FLAC", "CAF"])
def test_a_pipe_gives_what_a_file_does(features, speech, tmp_path, container):
    (tmp_path / "in").write_bytes(encoded(speech, container))
    with subprocess.Popen(["cat", tmp_path / "in"], stdout=subprocess.PIPE) as cat:
        values = features("-", stdin=cat.stdout)
    np.testing.assert_array_equal(values, quern.whisper_log_mel(speech))
