// Half-precision loads and stores by bit arithmetic, for the ISAs with no instruction for them.
#ifndef QUERN_SIMD_SOFTWARE_F16_H
#define QUERN_SIMD_SOFTWARE_F16_H

SIMD_INLINE vf32 simd_widen_f16(vi32 half) {
  const vi32 magnitude = vi32_and(half, vi32_splat(0x7FFF));
  const vi32 rebias = vi32_select(vi32_less(magnitude, vi32_splat(0x7C00)), vi32_splat(112U << 23),
                                  vi32_splat(224U << 23));
  const vi32 normal = vi32_add(vi32_shl(magnitude, 13), rebias);
  const vi32 subnormal = vf32_bits(vf32_mul(vf32_from_i32(magnitude), vf32_splat(0x1p-24f)));
  const vi32 bits = vi32_select(vi32_less(magnitude, vi32_splat(0x0400)), subnormal, normal);
  return vf32_from_bits(vi32_or(bits, vi32_shl(vi32_xor(half, magnitude), 16)));
}

SIMD_INLINE vi32 simd_narrow_f16(vf32 a) {
  const vi32 magnitude = vf32_bits(vf32_abs(a));
  const vi32 odd = vi32_and(vi32_shr(magnitude, 13), vi32_splat(1));
  const vi32 rounded = vi32_add(vi32_add(magnitude, odd), vi32_splat(0xFFFU - (112U << 23)));
  const vi32 normal = vi32_min(vi32_shr(rounded, 13), vi32_splat(0x7C00));
  // The last place of 0.5 is the smallest half, so this sum does the rounding.
  const vf32 aligned = vf32_add(vf32_from_bits(magnitude), vf32_splat(0.5f));
  const vi32 subnormal = vi32_and(vf32_bits(aligned), vi32_splat(0x07FF));
  const vi32 nan =
      vi32_or(vi32_and(vi32_shr(magnitude, 13), vi32_splat(0x3FF)), vi32_splat(0x7E00));
  vi32 half = vi32_select(vi32_less(magnitude, vi32_splat(113U << 23)), subnormal, normal);
  half = vi32_select(vf32_is_nan(a), nan, half);
  return vi32_or(half, vi32_shr(vi32_xor(vf32_bits(a), magnitude), 16));
}

SIMD_INLINE vf32 vf32_load_f16(const uint16_t* p) { return simd_widen_f16(vi32_load_u16(p)); }
SIMD_INLINE void vf32_store_f16(uint16_t* p, vf32 v) { vi32_store_u16(p, simd_narrow_f16(v)); }
SIMD_INLINE vf32 vf32_load_f16_n(const uint16_t* p, size_t n) {
  return simd_widen_f16(vi32_load_u16_n(p, n));
}
SIMD_INLINE void vf32_store_f16_n(uint16_t* p, vf32 v, size_t n) {
  vi32_store_u16_n(p, simd_narrow_f16(v), n);
}

#endif
