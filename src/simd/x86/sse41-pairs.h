// 16-bit pairs on SSE4.1. scalar-pairs.h defines each name.
#ifndef QUERN_SIMD_X86_SSE41_PAIRS_H
#define QUERN_SIMD_X86_SSE41_PAIRS_H

SIMD_INLINE vi32 simd_blend_halves(vi32 low, vi32 high) { return _mm_blend_epi16(low, high, 0xAA); }
SIMD_INLINE vi32 vi16_swap(vi32 a) {
  return _mm_shuffle_epi8(a, _mm_setr_epi32(0x01000302, 0x05040706, 0x09080B0A, 0x0D0C0F0E));
}
SIMD_INLINE vi32 vi32_look_up32(const uint32_t table[32], vi32 index) {
  return vi32_gather(table, index);
}

#include "src/simd/x86/shared-pairs.h"

#endif
