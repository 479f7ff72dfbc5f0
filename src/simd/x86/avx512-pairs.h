// 16-bit pairs on AVX-512. scalar-pairs.h defines each name.
#ifndef QUERN_SIMD_X86_AVX512_PAIRS_H
#define QUERN_SIMD_X86_AVX512_PAIRS_H

SIMD_INLINE vi32 simd_blend_halves(vi32 low, vi32 high) {
  return _mm512_mask_blend_epi16(0xAAAAAAAA, low, high);
}
SIMD_INLINE vi32 vi16_swap(vi32 a) { return _mm512_rol_epi32(a, 16); }
SIMD_INLINE vi32 vi32_look_up32(const uint32_t table[32], vi32 index) {
  return _mm512_permutex2var_epi32(vi32_load(table), index, vi32_load(table + 16));
}
SIMD_INLINE void vi32_deal_quads(vi32 v[4]) { simd_transpose_parts(v); }

#include "src/simd/x86/shared-pairs.h"

#endif
