// Conversions from f32 that are defined for every input, built on any ISA's vocabulary. Those to
// integers round to nearest-even or toward zero, saturate, and give 0 for NaN.
#ifndef QUERN_SIMD_SATURATE_H
#define QUERN_SIMD_SATURATE_H

#include <stdbool.h>

SIMD_INLINE vi32 simd_to_integer(vf32 a, bool nearest) {
  return nearest ? vf32_round_to_i32(a) : vf32_truncate_to_i32(a);
}

SIMD_INLINE vf32 simd_clamp_unsigned(vf32 a, float high) {
  return vf32_select(vf32_less(vf32_zero(), a), vf32_min(vf32_splat(high), a), vf32_zero());
}

SIMD_INLINE vf32 simd_clamp_signed(vf32 a, float low, float high) {
  return vf32_select(vf32_is_nan(a), vf32_zero(), vf32_clamp(a, vf32_splat(low), vf32_splat(high)));
}

SIMD_INLINE vi32 vf32_saturate_to_u8(vf32 a, bool nearest) {
  return simd_to_integer(simd_clamp_unsigned(a, UINT8_MAX), nearest);
}
SIMD_INLINE vi32 vf32_saturate_to_u16(vf32 a, bool nearest) {
  return simd_to_integer(simd_clamp_unsigned(a, UINT16_MAX), nearest);
}
SIMD_INLINE vi32 vf32_saturate_to_i8(vf32 a, bool nearest) {
  return simd_to_integer(simd_clamp_signed(a, INT8_MIN, INT8_MAX), nearest);
}
SIMD_INLINE vi32 vf32_saturate_to_i16(vf32 a, bool nearest) {
  return simd_to_integer(simd_clamp_signed(a, INT16_MIN, INT16_MAX), nearest);
}

// The largest 32-bit integers are not floats, so these clamp to the float below and then select.
SIMD_INLINE vi32 vf32_saturate_to_i32(vf32 a, bool nearest) {
  const float high = 0x1.fffffep30f;
  return vi32_select(vf32_less(vf32_splat(high), a), vi32_splat(INT32_MAX),
                     simd_to_integer(simd_clamp_signed(a, -0x1p31f, high), nearest));
}
SIMD_INLINE vi32 vf32_saturate_to_u32(vf32 a, bool nearest) {
  const float high = 0x1.fffffep31f;
  const vf32 clamped = simd_clamp_unsigned(a, high);
  // Less 2^32, the upper half has the same bits as a signed integer.
  const vf32 wrapped = vf32_select(vf32_less(clamped, vf32_splat(0x1p31f)), clamped,
                                   vf32_sub(clamped, vf32_splat(0x1p32f)));
  return vi32_select(vf32_less(vf32_splat(high), a), vi32_splat(UINT32_MAX),
                     simd_to_integer(wrapped, nearest));
}

// Rounds to nearest-even. NaN stays NaN.
SIMD_INLINE vi32 vf32_to_bf16(vf32 a) {
  const vi32 bits = vf32_bits(a);
  const vi32 half = vi32_add(vi32_and(vi32_shr(bits, 16), vi32_splat(1)), vi32_splat(0x7FFF));
  const vi32 quiet = vi32_or(bits, vi32_splat(0x00400000));
  return vi32_shr(vi32_select(vf32_is_nan(a), quiet, vi32_add(bits, half)), 16);
}

#endif
