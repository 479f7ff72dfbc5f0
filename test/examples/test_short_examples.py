import re

import quern


def test_the_readme_shows_tanh_c(samples):
    code = re.search(r"```c\n(.*?)```", (samples / "../../README.md").read_text(), re.DOTALL)[1]
    assert code == (samples / "../tanh.c").read_text()


def test_tanh(example):
    assert example("tanh") == f"-0.7616 0.4621 1.0000 by {quern.info()['kernels']['f32_vtanh']}\n"


def test_gemm(example):
    assert example("gemm") == f"58 64\n139 154\nby {quern.info()['kernels']['f32_gemm']}\n"
