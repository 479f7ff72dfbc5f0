// 16-bit pairs on AVX2. scalar-pairs.h defines each name.
#ifndef QUERN_SIMD_X86_AVX2_PAIRS_H
#define QUERN_SIMD_X86_AVX2_PAIRS_H

SIMD_INLINE vi32 simd_blend_halves(vi32 low, vi32 high) {
  return _mm256_blend_epi16(low, high, 0xAA);
}
SIMD_INLINE vi32 vi16_swap(vi32 a) {
  const __m128i order = _mm_setr_epi32(0x01000302, 0x05040706, 0x09080B0A, 0x0D0C0F0E);
  return _mm256_shuffle_epi8(a, _mm256_broadcastsi128_si256(order));
}
// vf32_select reads only the sign bit of its mask.
SIMD_INLINE vf32 simd_look_up16(const uint32_t table[16], vi32 index) {
  return vf32_select(vi32_shl(index, 28),
                     (vf32)_mm256_permutevar8x32_epi32(vi32_load(table + 8), index),
                     (vf32)_mm256_permutevar8x32_epi32(vi32_load(table), index));
}
SIMD_INLINE vi32 vi32_look_up32(const uint32_t table[32], vi32 index) {
  return (vi32)vf32_select(vi32_shl(index, 27), simd_look_up16(table + 16, index),
                           simd_look_up16(table, index));
}
SIMD_INLINE void vi32_deal_quads(vi32 v[4]) {
  const vi32 first = v[0];
  const vi32 second = v[1];
  v[0] = _mm256_permute2x128_si256(first, v[2], 0x20);
  v[1] = _mm256_permute2x128_si256(first, v[2], 0x31);
  v[2] = _mm256_permute2x128_si256(second, v[3], 0x20);
  v[3] = _mm256_permute2x128_si256(second, v[3], 0x31);
}

#include "src/simd/x86/shared-pairs.h"

#endif
