import re

import numpy as np
import pytest

import quern


def test_the_readme_shows_tanh_c(samples):
    code = re.search(r"```c\n(.*?)```", (samples / "../../README.md").read_text(), re.DOTALL)[1]
    assert code == (samples / "../tanh.c").read_text()


def test_tanh(example):
    assert example("tanh") == f"-0.7616 0.4621 1.0000 by {quern.info()['kernels']['f32_vtanh']}\n"


def test_gemm(example):
    assert example("gemm") == f"58 64\n139 154\nby {quern.info()['kernels']['f32_gemm']}\n"


def test_depthwise(example):
    edge, middle = "4,1 6,1 6,1 4,1\n", "6,1 9,1 9,1 6,1\n"
    assert example("depthwise") == edge + middle + middle + edge


@pytest.fixture
def microphone(example, tmp_path):
    def run(stereo, **options):
        stereo.tofile(tmp_path / "in.raw")
        with (tmp_path / "in.raw").open("rb") as file:
            return example("microphone", tmp_path / "out.npy", stdin=file, **options)

    return run


def test_microphone(microphone, speech, tmp_path):
    left = quern.resample(speech, 16000, 48000, i16_scale=0.9)[:-77].astype(np.int16)
    stereo = np.stack([left, left[::-1] // 4], axis=1)
    assert microphone(stereo).startswith("199 frames")
    mono = quern.resample(stereo, 48000, 16000, quality="high", mix_down=True, axis=0)
    expected = quern.whisper_log_mel(mono)[:, :198]
    np.testing.assert_allclose(np.load(tmp_path / "out.npy").T[:, :198], expected, 0, 1e-4)


def test_microphone_needs_a_frame(microphone, tmp_path):
    assert "too" in microphone(np.zeros((9, 2), np.int16), fails=True)
    assert not (tmp_path / "out.npy").exists()
