"""The NEON check finds loops of every shape, and the spills in them. It needs the cross GCC."""

import pytest

from neon.assembly import inner_loops_of


@pytest.fixture
def loops_in(tmp_path):
    def compile_loop(sums, body, declare="float32x4_t {} = vld1q_f32(y + {});"):
        names = [f"s{i}" for i in range(sums)]
        lines = [
            "#include <arm_neon.h>",
            '#pragma GCC optimize("no-schedule-insns")',
            "void keep(float32x4_t*);",
            "void f(const float* x, float* y, const long* counts, long n) {",
            *(declare.format(name, 4 * i) for i, name in enumerate(names)),
            "for (long i = 0; i < n; i++, x += 4) {",
            "const float32x4_t v = vld1q_f32(x);",
            body.format("".join(f"{name} = vfmaq_f32({name}, v, v);" for name in names)),
            "}",
            *(f"vst1q_f32(y + {4 * i}, {name});" for i, name in enumerate(names)),
            "}",
        ]
        source = tmp_path / "loop.c"
        source.write_text("\n".join(lines))
        return [loop for loop in inner_loops_of(source) if loop.arithmetic]

    return compile_loop


BODIES = {
    "straight": "{}",
    "branching": "if (counts[i]) y[i] = 0; {} if (counts[i + 1] > 5) y[-i] = 1;",
    "around a prefetch": "for (long j = 0; j < counts[i]; j++) __builtin_prefetch(x + 99 * j); {}",
    "nested": "for (long j = 0; j < counts[i]; j++) {{ {} }}",
}


@pytest.mark.parametrize("body", BODIES.values(), ids=BODIES)
def test_only_more_sums_than_registers_spill(loops_in, body):
    assert {(loop.arithmetic, loop.spills) for loop in loops_in(24, body)} == {(24, 0)}
    assert {(loop.arithmetic, loop.spills > 0) for loop in loops_in(40, body)} == {(40, True)}


def test_a_vector_that_lives_in_the_frame_is_a_spill(loops_in):
    (loop,) = loops_in(1, '{} __asm__ volatile("" ::: "memory");', "float32x4_t {0}; keep(&{0});")
    assert loop.spills > 0


def test_a_turn_leaves_out_what_is_unlikely(loops_in):
    (loop,) = loops_in(4, "{} if (__builtin_expect(counts[i], 0)) s0 = vsqrtq_f32(s0);")
    assert "fsqrt" in "".join(loop.instructions)
    assert "fsqrt" not in "".join(loop.turn)
