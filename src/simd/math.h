// Functions of a vector, for use inside any kernel. They need only the base vocabulary, and NaN
// gives NaN. The bounds, in ULPs of the true result, hold for every input.
#ifndef QUERN_SIMD_MATH_H
#define QUERN_SIMD_MATH_H

#include <float.h>
#include <math.h>

#include "src/tables/gen/erf.h"
#include "src/tables/gen/exp.h"
#include "src/tables/gen/gelu.h"
#include "src/tables/gen/log.h"
#include "src/tables/gen/short_exp.h"
#include "src/tables/gen/tanh.h"

#define SIMD_LOG2_E 1.442695f
#define SIMD_LN2 0.6931472f
// ln 2 in two parts. The high one has 15 bits, so its product with an exponent is exact.
#define SIMD_LN2_HIGH 0.69314575f
#define SIMD_LN2_LOW 1.4286068e-06f

// Horner's rule over an array of coefficients, the constant first.
#define SIMD_POLYNOMIAL(coefficients, x) \
  simd_horner(coefficients, sizeof(coefficients) / sizeof(float), x)
SIMD_INLINE vf32 simd_horner(const float* coefficients, size_t count, vf32 x) {
  vf32 p = vf32_splat(coefficients[count - 1]);
#pragma GCC unroll 16
  for (size_t k = count - 1; k != 0; k--) {
    p = vf32_madd(p, x, vf32_splat(coefficients[k - 1]));
  }
  return p;
}

// The functions that end in _each work in place on several vectors, a step at a time: long chains
// that come one after another would fill the core's scheduler. This is the loop of one step.
#define SIMD_MOST_IN_STEP 8
#define SIMD_EACH(v, count) _Pragma("GCC unroll 8") for (size_t v = 0; v < (count); v++)

// SIMD_POLYNOMIAL of each of x, into p.
#define SIMD_POLYNOMIAL_EACH(coefficients, x, p, count) \
  simd_horner_each(coefficients, sizeof(coefficients) / sizeof(float), x, p, count)
SIMD_INLINE void simd_horner_each(const float* coefficients, size_t terms, const vf32* x, vf32* p,
                                  size_t count) {
  SIMD_EACH(v, count) { p[v] = vf32_splat(coefficients[terms - 1]); }
#pragma GCC unroll 16
  for (size_t k = terms - 1; k != 0; k--) {
    SIMD_EACH(v, count) { p[v] = vf32_madd(p[v], x[v], vf32_splat(coefficients[k - 1])); }
  }
}

// exp(x), for x up to 89.
SIMD_INLINE vf32 simd_bounded_exp(vf32 x) {
  // What would round to zero is made zero, because many CPUs underflow slowly.
  const vmask vanishes = vf32_less(x, vf32_splat(-104.0f));
  x = vf32_select(vanishes, vf32_zero(), x);

  // x = n·ln 2 + r. The sum rounds n to an integer, and leaves n + 2·127 in its low bits.
  const vf32 rounder = vf32_splat(0x1.8p23f + 254);
  const vf32 biased = vf32_madd(x, vf32_splat(SIMD_LOG2_E), rounder);
  const vf32 n = vf32_sub(biased, rounder);
  vf32 r = vf32_nmadd(n, vf32_splat(SIMD_LN2_HIGH), x);
  r = vf32_nmadd(n, vf32_splat(SIMD_LN2_LOW), r);

  vf32 p = SIMD_POLYNOMIAL(quern_exp_polynomial, r);
  p = vf32_madd(vf32_madd(p, r, vf32_splat(1.0f)), r, vf32_splat(1.0f));
  p = vf32_select(vanishes, vf32_zero(), p);
#if SIMD_HAS_FLOAT_EXPONENTS
  return vf32_scale(p, n);
#else
  // 2^n may be beyond the normal range, but its halves are not.
  const vi32 half = vi32_shl(vi32_shr(vf32_bits(biased), 1), 23);
  const vi32 rest = vi32_sub(vi32_shl(vf32_bits(biased), 23), half);
  return vf32_mul(vf32_mul(p, vf32_from_bits(half)), vf32_from_bits(rest));
#endif
}

// Within 2 ULP.
SIMD_INLINE vf32 vf32_exp(vf32 x) { return simd_bounded_exp(vf32_min(vf32_splat(89.0f), x)); }

// Within 4 ULP. It is e/(e + 1) with e = exp(x), which cannot pass 1, and is 1 from 17.4.
SIMD_INLINE vf32 vf32_sigmoid(vf32 x) {
  const vf32 e = simd_bounded_exp(vf32_min(vf32_splat(20.0f), x));
  return vf32_div(e, vf32_add(e, vf32_splat(1.0f)));
}

// ln(2^exponent · mantissa), for a mantissa from 3/4 to 3/2.
SIMD_INLINE vf32 simd_log_of_parts(vf32 exponent, vf32 mantissa) {
  const vf32 r = vf32_sub(mantissa, vf32_splat(1.0f));
  vf32 p = SIMD_POLYNOMIAL(quern_log_polynomial, r);
  p = vf32_madd(vf32_mul(r, r), p, r);
#if SIMD_HAS_FUSED_MULTIPLY_ADD
  return vf32_madd(exponent, vf32_splat(SIMD_LN2), p);
#else
  p = vf32_madd(exponent, vf32_splat(SIMD_LN2_LOW), p);
  return vf32_madd(exponent, vf32_splat(SIMD_LN2_HIGH), p);
#endif
}

// Within 2 ULP.
SIMD_INLINE vf32 vf32_log(vf32 x) {
#if SIMD_HAS_FLOAT_EXPONENTS
  const vf32 mantissa = vf32_mantissa(x);
  return simd_log_of_parts(vf32_sub(vf32_exponent(x), vf32_exponent(mantissa)), mantissa);
#else
  const vmask is_small = vf32_less(x, vf32_splat(FLT_MIN));
  const vi32 bits = vf32_bits(vf32_select(is_small, vf32_mul(x, vf32_splat(0x1p23f)), x));
  const vi32 shift = vi32_sar(vi32_sub(bits, vf32_bits(vf32_splat(0.75f))), 23);
  const vf32 mantissa = vf32_from_bits(vi32_sub(bits, vi32_shl(shift, 23)));

  // Special results ride on the exponent.
  vf32 bias = vf32_select(is_small, vf32_splat(-23.0f), vf32_zero());
  bias = vf32_select(vf32_less(x, vf32_splat(INFINITY)), bias, x);
  bias = vf32_select(vf32_equal(x, vf32_zero()), vf32_splat(-INFINITY), bias);
  bias = vf32_select(vf32_less(x, vf32_zero()), vf32_splat(NAN), bias);
  return simd_log_of_parts(vf32_add(vf32_from_i32(shift), bias), mantissa);
#endif
}

#if SIMD_HAS_REGISTER_LOOK_UP
// vf32_tanh of 1 to 4 vectors. It is 32 quartics, whose coefficients stay in registers.
SIMD_INLINE void vf32_tanh_each(vf32* x, size_t count) {
  vf32 magnitude[4];
  vi32 piece[4];
  vf32 p[4];
  SIMD_EACH(v, count) { magnitude[v] = vf32_min(vf32_splat(8.9f), vf32_abs(x[v])); }
  SIMD_EACH(v, count) {
    // This lies in [2, 32), so two bits of its exponent and three of its fraction number the piece.
    const vf32 position = vf32_madd(magnitude[v], vf32_splat(2 / 0.6f), vf32_splat(2.0f));
    piece[v] = vi32_shr(vf32_bits(position), 20);
  }
#pragma GCC unroll 5
  for (int power = 4; power >= 0; power--) {
    SIMD_EACH(v, count) {
      const vf32 coefficient = vf32_look_up32(quern_tanh_pieces + 32 * power, piece[v]);
      p[v] = power == 4 ? coefficient : vf32_madd(p[v], magnitude[v], coefficient);
    }
  }
  SIMD_EACH(v, count) { x[v] = vf32_flip_sign(p[v], x[v]); }
}
#endif

// Within 5 ULP, odd, and never outside [−1, 1].
SIMD_INLINE vf32 vf32_tanh(vf32 x) {
#if SIMD_HAS_REGISTER_LOOK_UP
  vf32_tanh_each(&x, 1);
  return x;
#else
  // tanh|x| = m/(m + 2), where m = exp(2|x|) − 1. The quotient cannot pass 1, and is 1 from 9.1.
  const vf32 magnitude = vf32_min(vf32_splat(9.1f), vf32_abs(x));
  const vf32 t = vf32_add(magnitude, magnitude);

  // t = n·ln 2 + r. The sum rounds n to an integer, and leaves n + 127 in its low bits.
  const vf32 rounder = vf32_splat(0x1.8p23f + 127);
  const vf32 biased = vf32_madd(t, vf32_splat(SIMD_LOG2_E), rounder);
  const vf32 power = vf32_from_bits(vi32_shl(vf32_bits(biased), 23));
  const vf32 r = vf32_nmadd(vf32_sub(biased, rounder), vf32_splat(SIMD_LN2), t);

  const vf32 p = vf32_madd(vf32_mul(SIMD_POLYNOMIAL(quern_exp_polynomial, r), r), r, r);
  const vf32 m = vf32_madd(p, power, vf32_sub(power, vf32_splat(1.0f)));
  return vf32_flip_sign(vf32_div(m, vf32_add(m, vf32_splat(2.0f))), x);
#endif
}

// Within 2 ULP, odd, and never outside [−1, 1]. It is 1 from 4.
SIMD_INLINE vf32 vf32_erf(vf32 x) {
  const vf32 one = vf32_splat(1.0f);
  const vf32 magnitude = vf32_min(vf32_splat(4.0f), vf32_abs(x));
  const vf32 p = SIMD_POLYNOMIAL(quern_erf_near_polynomial, vf32_mul(magnitude, magnitude));
  // The tail's fourth root is much nearer to a polynomial than the tail is, and needs no exp.
  const vf32 q = SIMD_POLYNOMIAL(quern_erf_far_polynomial, vf32_sub(magnitude, one));
  const vf32 root = vf32_mul(q, q);
  const vf32 y = vf32_select(vf32_less(magnitude, one), vf32_madd(magnitude, p, magnitude),
                             vf32_nmadd(root, root, one));
  return vf32_flip_sign(y, x);
}

// x·sigmoid(x), within 4 ULP. Below −87, where that is under 2e-36, it is 0.
SIMD_INLINE void vf32_silu_each(vf32* x, size_t count) {
  // −x = n·ln 2 + r. The sum rounds n to an integer, and leaves n + 127 in its low bits.
  const vf32 rounder = vf32_splat(0x1.8p23f + 127);
  const vf32 one = vf32_splat(1.0f);
  vf32 t[SIMD_MOST_IN_STEP];
  vf32 biased[SIMD_MOST_IN_STEP];
  vf32 p[SIMD_MOST_IN_STEP];
  SIMD_EACH(v, count) {
    x[v] = vf32_zero_if(vf32_less(x[v], vf32_splat(-87.0f)), x[v]);
    t[v] = vf32_negate(x[v]);
  }
  SIMD_EACH(v, count) { t[v] = vf32_max(vf32_splat(-20.0f), t[v]); }
  SIMD_EACH(v, count) { biased[v] = vf32_madd(t[v], vf32_splat(SIMD_LOG2_E), rounder); }
  SIMD_EACH(v, count) {
    const vf32 n = vf32_sub(biased[v], rounder);
    t[v] = vf32_nmadd(n, vf32_splat(SIMD_LN2_LOW), vf32_nmadd(n, vf32_splat(SIMD_LN2_HIGH), t[v]));
  }
  SIMD_POLYNOMIAL_EACH(quern_exp_polynomial, t, p, count);
  SIMD_EACH(v, count) { p[v] = vf32_madd(vf32_madd(p[v], t[v], one), t[v], one); }
  SIMD_EACH(v, count) {
    const vf32 power = vf32_from_bits(vi32_shl(vf32_bits(biased[v]), 23));
    x[v] = vf32_div(x[v], vf32_madd(p[v], power, one));
  }
}
SIMD_INLINE vf32 vf32_silu(vf32 x) {
  vf32_silu_each(&x, 1);
  return x;
}

// x/2·(1 + tanh u), with u = √(2/π)·(x + 0.044715x³), which is x/(1 + e^−2u). It is within 6 ULP
// from −1 up and within 2^-23 below that, and 0 below −10.
SIMD_INLINE void vf32_gelu_tanh_each(vf32* x, size_t count) {
  // −2u/ln 2 = a·t = n + r. The sum rounds n to an integer, and leaves n + 127 in its low bits.
  const vf32 rounder = vf32_splat(0x1.8p23f + 127);
  const vf32 one = vf32_splat(1.0f);
  vf32 a[SIMD_MOST_IN_STEP];
  vf32 t[SIMD_MOST_IN_STEP];
  vf32 biased[SIMD_MOST_IN_STEP];
  vf32 p[SIMD_MOST_IN_STEP];
  SIMD_EACH(v, count) { x[v] = vf32_zero_if(vf32_less(x[v], vf32_splat(-10.0f)), x[v]); }
  SIMD_EACH(v, count) { a[v] = vf32_min(vf32_splat(6.0f), x[v]); }
  SIMD_EACH(v, count) {
    t[v] = vf32_madd(vf32_mul(a[v], a[v]), vf32_splat(-0.10294324f), vf32_splat(-2.3022082f));
  }
  SIMD_EACH(v, count) { biased[v] = vf32_madd(a[v], t[v], rounder); }
  SIMD_EACH(v, count) { t[v] = vf32_madd(a[v], t[v], vf32_sub(rounder, biased[v])); }
  SIMD_POLYNOMIAL_EACH(quern_short_exp2_polynomial, t, p, count);
  SIMD_EACH(v, count) { p[v] = vf32_madd(p[v], t[v], one); }
  SIMD_EACH(v, count) {
    const vf32 power = vf32_from_bits(vi32_shl(vf32_bits(biased[v]), 23));
    x[v] = vf32_div(x[v], vf32_madd(p[v], power, one));
  }
}
SIMD_INLINE vf32 vf32_gelu_tanh(vf32 x) {
  vf32_gelu_tanh_each(&x, 1);
  return x;
}

// x·Φ(x), which is max(x, 0) − |x|·Φ(−|x|). It is within 7 ULP from −1 up and within 2^-23 below
// that, and 0 below −6.
SIMD_INLINE void vf32_gelu_each(vf32* x, size_t count) {
  vf32 a[SIMD_MOST_IN_STEP];
  vf32 p[SIMD_MOST_IN_STEP];
  SIMD_EACH(v, count) {
    // Compared as integers, which leaves the floating-point pipes free. The max carries a NaN.
    a[v] = vf32_abs(x[v]);
    a[v] = vf32_zero_if(vi32_less(vf32_bits(vf32_splat(6.0f)), vf32_bits(a[v])), a[v]);
  }
  SIMD_POLYNOMIAL_EACH(quern_gelu_polynomial, a, p, count);
  SIMD_EACH(v, count) { p[v] = vf32_mul(p[v], a[v]); }
  // (c + p)² as c² + p·(p + 2c): the eighth power would magnify the rounding of c + p.
  SIMD_EACH(v, count) {
    p[v] = vf32_madd(p[v], vf32_add(p[v], vf32_splat(1.8340081f)), vf32_splat(0.8408964f));
  }
  SIMD_EACH(v, count) { p[v] = vf32_mul(p[v], p[v]); }
  SIMD_EACH(v, count) {
    x[v] = vf32_nmadd(a[v], vf32_mul(p[v], p[v]), vf32_max(vf32_zero(), x[v]));
  }
}
SIMD_INLINE vf32 vf32_gelu(vf32 x) {
  vf32_gelu_each(&x, 1);
  return x;
}

// x·clamp(x/6 + 1/2, 0, 1), within 4 ULP.
SIMD_INLINE vf32 vf32_hardswish(vf32 x) {
  x = vf32_max(vf32_splat(-3.0f), x);
  const vf32 gate = vf32_mul(vf32_add(x, vf32_splat(3.0f)), vf32_splat(1.0f / 6));
  return vf32_mul(x, vf32_min(vf32_splat(1.0f), gate));
}

// The largest lane. None may be NaN. The other reduction, vf32_sum, is in the base vocabulary.
SIMD_INLINE float vf32_largest(vf32 a) {
#pragma GCC unroll 4
  for (int left = SIMD_LANES; left > 1; left /= 2) {
    vf32 even_odd[2];
    vf32_unzip(a, a, even_odd);
    a = vf32_max(even_odd[0], even_odd[1]);
  }
  float lanes[SIMD_LANES];
  vf32_store(lanes, a);
  return lanes[0];
}

#endif
