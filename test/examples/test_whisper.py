"""examples/whisper with the real whisper-tiny, which it downloads."""

import json
import os
import re
import struct
import subprocess

import numpy as np
import pytest
import soundfile
from safetensors.numpy import save_file
from scipy.signal import resample_poly
from transformers import WhisperFeatureExtractor

import ctranslate2_whisper
from hub_model import download, read_json, read_weights
from transcriber import PROGRAM, SPEECH

SENTENCE = (
    "And Mr. John Dashwood had then leisure to consider how much there might be prudently in his"
    " power to do for them.\n"
)
JSON_FILES = ["config.json", "generation_config.json", "vocab.json"]
WEIGHTS = "model.safetensors"


def words(text):
    return re.findall(r"\w+", text.lower())


def run(model, *options, audio=SPEECH, status=0, stdout=subprocess.PIPE):
    """With int8 weights, unless the options name others. The output must be UTF-8."""
    command = [PROGRAM, "--model", model, "--weights=int8", *options, audio]
    result = subprocess.run(
        command, stdout=stdout, stderr=subprocess.PIPE, encoding="utf-8", timeout=120
    )
    assert result.returncode == status, result.stderr
    return result


def refusal(model, *options, **others):
    result = run(model, *options, status=1, **others)
    assert not result.stdout
    return result.stderr


@pytest.fixture(scope="module")
def tiny():
    return download("openai/whisper-tiny")


@pytest.fixture(scope="module")
def clip():
    return soundfile.read(SPEECH, dtype="float32")[0]


@pytest.fixture
def folder(tiny, tmp_path):
    """A model that a test may change. Its weights are a link, to be removed before any writing."""
    for name in JSON_FILES:
        (tmp_path / name).write_bytes((tiny / name).read_bytes())
    (tmp_path / WEIGHTS).symlink_to(tiny / WEIGHTS)
    return tmp_path


@pytest.fixture
def save(tmp_path):
    def write(samples, name="in.wav", rate=16000, **options):
        soundfile.write(tmp_path / name, samples, rate, **options)
        return tmp_path / name

    return write


def update(folder, name, **changes):
    (folder / f"{name}.json").write_text(json.dumps(read_json(folder, name) | changes))


def rewrite_header(folder, change):
    """The tensors become zeros, which take no room."""
    path = folder / WEIGHTS
    with path.open("rb") as file:
        (size,) = struct.unpack("<Q", file.read(8))
        header, data_size = json.loads(file.read(size)), path.stat().st_size - 8 - size
    change(header)
    text = json.dumps(header).encode()
    path.unlink()
    path.write_bytes(struct.pack("<Q", len(text)) + text)
    os.truncate(path, 8 + len(text) + data_size)


def test_f32_gives_the_tokens_of_ctranslate2_on_the_features_of_transformers(tiny, clip):
    peer = ctranslate2_whisper.Whisper(tiny)
    extract = WhisperFeatureExtractor.from_pretrained(tiny)
    features = extract(clip, sampling_rate=16000).input_features[0]
    detected = run(tiny, "--weights=f32", "--tokens")
    assert [int(token) for token in detected.stdout.split()] == peer.tokens(features, None)
    assert "The language is en\n" in detected.stderr
    told = run(tiny, "--weights=f32", "--tokens", "--language=de")
    assert [int(token) for token in told.stdout.split()] == peer.tokens(features, "de")
    assert told.stdout != detected.stdout


def test_f16_on_two_threads(tiny):
    assert run(tiny, "--weights=f16", "--threads=2").stdout == SENTENCE


@pytest.mark.parametrize(("name", "rate"), [("in.mp3", 44100), ("in.flac", 48000)])
def test_other_rates_channels_and_formats(tiny, clip, save, name, rate):
    right = resample_poly(clip, rate, 16000)
    audio = save(np.stack([0 * right, right], axis=1), name, rate)
    assert words(run(tiny, audio=audio).stdout) == words(SENTENCE)


@pytest.mark.parametrize(
    ("samples", "rate"),
    [
        (np.zeros(0), 44100),
        (np.full(1, 0.5), 16000),
        (np.zeros(70 * 8000), 8000),
        (np.random.default_rng(0).normal(0, 0.01, 800), 16000),
    ],
    ids=["empty", "one sample", "silence", "a short noise"],
)
def test_no_speech_gives_no_words(tiny, save, samples, rate):
    assert run(tiny, audio=save(samples, rate=rate)).stdout == ""


def test_a_word_that_spans_30_seconds_is_heard_once_and_a_language_found_once(folder, clip, save):
    ids = read_json(folder, "generation_config")["lang_to_id"]
    update(folder, "generation_config", lang_to_id={"<|x|>": ids["<|fr|>"], "<|y|>": ids["<|en|>"]})
    result = run(folder, audio=save(np.tile(clip, 5)))
    assert re.findall("The language is (.*)", result.stderr) == ["y"]
    assert words(result.stdout) == 5 * words(SENTENCE)
    assert re.findall(r"Hearing (\d+)\.\d to (\d+)\.\d s of 35.5", result.stderr)[1][1] == "35"


def test_a_window_with_too_many_tokens_is_halved_and_a_file_may_be_f16(folder, clip, save):
    weights = {f"model.{name}": np.float16(w) for name, w in read_weights(folder).items()}
    positions = "model.decoder.embed_positions.weight"
    (folder / WEIGHTS).unlink()
    save_file(weights | {positions: weights[positions][:64]}, folder / WEIGHTS)
    update(folder, "config", max_target_positions=64)
    result = run(folder, audio=save(np.tile(clip, 3)))
    assert words(result.stdout) == 3 * words(SENTENCE)
    assert result.stderr.count("Hearing 0.0 to") == 2


def test_the_generation_settings_are_the_folders(folder):
    ids = read_json(folder, "vocab")
    update(
        folder,
        "generation_config",
        begin_suppress_tokens=[ids["ĠAnd"], ids["ĠMr"]],
        suppress_tokens=[ids["ĠJohn"]],
        max_length=4 + 6,
    )
    tokens = [int(token) for token in run(folder, "--tokens").stdout.split()]
    assert len(tokens) == 6
    assert tokens[:2] == [ids["Ġand"], ids["ĠMr"]]
    assert ids["ĠJohn"] not in tokens


def test_windows_files_and_tokens_that_split_characters(folder):
    ids = read_json(folder, "vocab")
    # The bytes E2 82 AC are a euro sign, and FF is nothing.
    for old, new in ("ĠJohn", "Ġ~~âĤ"), ("ĠDash", "¬~~ÿ"):
        ids[new] = ids.pop(old)
    (folder / "vocab.json").write_text(json.dumps(ids, indent=1, ensure_ascii=False), "utf-8")
    for path in (folder / name for name in JSON_FILES):
        path.write_text(path.read_text("utf-8"), "utf-8-sig", newline="\r\n")
    assert "Mr. ~~€~~\ufffdwood had" in run(folder).stdout


def test_the_vocabulary_may_be_in_tokenizer_json(tiny, folder):
    (folder / "vocab.json").unlink()
    (folder / "tokenizer.json").symlink_to(tiny / "tokenizer.json")
    assert words(run(folder).stdout) == words(SENTENCE)


@pytest.mark.parametrize("name", [*JSON_FILES, WEIGHTS])
@pytest.mark.parametrize("kept", [None, 0, 5, 1000])
def test_a_missing_or_cut_file_is_named(folder, name, kept):
    with (folder / name).open("rb") as file:
        start = file.read(kept or 0)
    (folder / name).unlink()
    if kept is not None:
        (folder / name).write_bytes(start)
    assert refusal(folder).startswith(f"{folder / name}: ")


def test_weights_that_lack_a_byte(folder):
    rewrite_header(folder, lambda header: None)
    os.truncate(folder / WEIGHTS, (folder / WEIGHTS).stat().st_size - 1)
    assert refusal(folder).startswith(f"{folder / WEIGHTS}: the file is cut short")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"shape": [384, 448]}, "does not have the shape"),
        ({"shape": [448, 384, 1]}, "does not have the shape"),
        ({"shape": None}, "does not have the shape"),
        ({"dtype": "I32"}, "is I32"),
        ({"dtype": "F16"}, "do not fit its shape and type"),
        ({"data_offsets": [4, 4 + 448 * 384 * 4]}, "overlap or leave a gap"),
        ({"data_offsets": [-4, 2**62]}, "overlap or leave a gap"),
    ],
)
def test_a_wrong_tensor(folder, change, message):
    rewrite_header(
        folder, lambda header: header["model.decoder.embed_positions.weight"].update(change)
    )
    assert re.match(f"{folder / WEIGHTS}: .*{message}", refusal(folder, "--weights=f16"))


def test_weights_that_are_not_numbers(folder):
    rewrite_header(folder, lambda header: None)
    with (folder / WEIGHTS).open("r+b") as file:
        file.seek(struct.unpack("<Q", file.read(8))[0], os.SEEK_CUR)
        file.write(struct.pack("<f", np.nan))
    assert f"{folder / WEIGHTS}: the weights are damaged" in refusal(folder)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("config", {"model_type": "llama"}),
        ("config", {"d_model": 768}),
        ("config", {"d_model": "384"}),
        ("config", {"decoder_attention_heads": 5}),
        ("config", {"decoder_layers": 3}),
        ("config", {"decoder_layers": 5}),
        ("generation_config", {"suppress_tokens": [51865]}),
        ("generation_config", {"eos_token_id": -1}),
        ("generation_config", {"lang_to_id": {}}),
        ("vocab", {"!": 1}),
    ],
)
def test_a_wrong_setting_is_named(folder, name, change):
    update(folder, name, **change)
    assert f"{name}.json" in refusal(folder)


@pytest.mark.parametrize(
    "option", ["--weights=int4", "--threads=0", "--threads=2x", "--language=english", "--beam"]
)
def test_a_wrong_option_is_named(tiny, option):
    assert option.split("=")[-1] in refusal(tiny, option)


def test_bad_audio_is_named(tiny, save, tmp_path):
    for audio in tmp_path / "absent.wav", save(np.full(9, np.nan), subtype="FLOAT"):
        assert refusal(tiny, audio=audio).startswith(f"{audio}: ")


def test_a_failed_write_is_reported(tiny):
    with open("/dev/full", "w") as full:
        message = refusal(tiny, stdout=full)
    assert message.endswith("cannot write the standard output: No space left on device\n")
