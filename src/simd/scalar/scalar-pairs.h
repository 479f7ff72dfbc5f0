// Vocabulary for 16-bit integers, two to a lane of vi32. As a complex number, the low one is the
// real part. Like scalar.h, this file is the definition.
#ifndef QUERN_SIMD_SCALAR_SCALAR_PAIRS_H
#define QUERN_SIMD_SCALAR_SCALAR_PAIRS_H

SIMD_INLINE int32_t simd_low(vi32 a) { return (int16_t)a; }
SIMD_INLINE int32_t simd_high(vi32 a) { return (int32_t)a >> 16; }
// Both wrap to 16 bits.
SIMD_INLINE vi32 simd_pair(int32_t low, int32_t high) {
  return (uint16_t)low | (uint32_t)high << 16;
}

// 2·SIMD_LANES elements.
SIMD_INLINE vi32 vi16_load(const int16_t* p) { return simd_pair(p[0], p[1]); }
SIMD_INLINE void vi16_store(int16_t* p, vi32 v) {
  p[0] = (int16_t)simd_low(v);
  p[1] = (int16_t)simd_high(v);
}

// Each works on both signed halves, and wraps.
#define SIMD_EACH_HALF(expression)          \
  int32_t x = simd_low(a), y = simd_low(b); \
  const int32_t low = (expression);         \
  x = simd_high(a), y = simd_high(b);       \
  return simd_pair(low, (expression))
SIMD_INLINE vi32 vi16_add(vi32 a, vi32 b) { SIMD_EACH_HALF(x + y); }
SIMD_INLINE vi32 vi16_sub(vi32 a, vi32 b) { SIMD_EACH_HALF(x - y); }
SIMD_INLINE vi32 vi16_mul(vi32 a, vi32 b) { SIMD_EACH_HALF((x * y)); }
SIMD_INLINE vi32 vi16_halving_add(vi32 a, vi32 b) { SIMD_EACH_HALF((x + y) >> 1); }
SIMD_INLINE vi32 vi16_halving_sub(vi32 a, vi32 b) { SIMD_EACH_HALF((x - y) >> 1); }
SIMD_INLINE vi32 vi16_mul_q12(vi32 a, vi32 b) { SIMD_EACH_HALF((x * y) >> 12); }
// No half of b is −32768.
SIMD_INLINE vi32 vi16_mul_q15(vi32 a, vi32 b) { SIMD_EACH_HALF((x * y + 16384) >> 15); }

// −32768 stays.
SIMD_INLINE vi32 vi16_abs(vi32 a) {
  return simd_pair(__builtin_abs(simd_low(a)), __builtin_abs(simd_high(a)));
}
SIMD_INLINE vi32 vi16_swap(vi32 a) { return a << 16 | a >> 16; }
// low² + high², in 32 bits.
SIMD_INLINE vi32 vi16_norm(vi32 a) {
  return (uint32_t)(simd_low(a) * simd_low(a)) + (uint32_t)(simd_high(a) * simd_high(a));
}

// The four values that stand for a Q15 factor of about magnitude 1: a lane of `first`, then one of
// `second`. Their order depends on the ISA.
#define SIMD_COMPLEX_FACTOR(re, im) \
  { re, -(im), im, re }
// The complex product, with each part rounded once as in vi16_mul_q15.
SIMD_INLINE vi32 vi16_complex_mul(vi32 z, vi32 first, vi32 second) {
  const int32_t re = simd_low(z) * simd_low(first) + simd_high(z) * simd_high(first);
  const int32_t im = simd_low(z) * simd_low(second) + simd_high(z) * simd_high(second);
  return simd_pair((re + 16384) >> 15, (im + 16384) >> 15);
}

// The rest work on whole lanes. This is the unsigned 64-bit product, shifted, then wrapped.
SIMD_INLINE vi32 vi32_mul_shr(vi32 a, vi32 b, int count) {
  return (vi32)((uint64_t)a * b >> count);
}
// vi32_gather from a table of 32.
SIMD_INLINE vi32 vi32_look_up32(const uint32_t table[32], vi32 index) { return table[index]; }

// ISAs of more than four lanes also have vi32_deal_quads(vi32 v[4]), which deals the groups of four
// lanes in v out to its four vectors in turn.

#endif
