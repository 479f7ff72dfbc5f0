// 16-bit pairs on AVX-512. scalar-pairs.h defines each name.
#ifndef QUERN_SIMD_AVX512_PAIRS_H
#define QUERN_SIMD_AVX512_PAIRS_H

#include "src/simd/x86/avx512.h"

#define SIMD_X86(name) _mm512_##name

SIMD_INLINE vi32 simd_blend_halves(vi32 low, vi32 high) {
  return _mm512_mask_blend_epi16(0xAAAAAAAA, low, high);
}
SIMD_INLINE vi32 vi16_swap(vi32 a) { return _mm512_rol_epi32(a, 16); }
SIMD_INLINE vi32 vi32_look_up32(const uint32_t table[32], vi32 index) {
  return _mm512_permutex2var_epi32(vi32_load(table), index, vi32_load(table + 16));
}
SIMD_INLINE void vi32_deal_quads(vi32 v[4]) {
  const vi32 even01 = _mm512_shuffle_i32x4(v[0], v[1], 0x88);
  const vi32 odd01 = _mm512_shuffle_i32x4(v[0], v[1], 0xDD);
  const vi32 even23 = _mm512_shuffle_i32x4(v[2], v[3], 0x88);
  const vi32 odd23 = _mm512_shuffle_i32x4(v[2], v[3], 0xDD);
  v[0] = _mm512_shuffle_i32x4(even01, even23, 0x88);
  v[1] = _mm512_shuffle_i32x4(odd01, odd23, 0x88);
  v[2] = _mm512_shuffle_i32x4(even01, even23, 0xDD);
  v[3] = _mm512_shuffle_i32x4(odd01, odd23, 0xDD);
}

#include "src/simd/x86/x86-pairs.h"

#endif
