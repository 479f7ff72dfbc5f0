// Vectors of bytes on AVX2. scalar-bytes.h defines each name.
#ifndef QUERN_SIMD_X86_AVX2_BYTES_H
#define QUERN_SIMD_X86_AVX2_BYTES_H

typedef vi32 vu8;

SIMD_INLINE vu8 vu8_load_n(const uint8_t* p, size_t n) {
  if (n <= 16) {
    return _mm256_set_m128i(_mm_setzero_si128(), (__m128i)simd_load_bytes(p, n));
  }
  return _mm256_set_m128i((__m128i)simd_load_bytes(p + 16, n - 16), simd_load_part(p));
}
SIMD_INLINE void vu8_store_n(uint8_t* p, vu8 v, size_t n) {
  simd_store_bytes(p, (simd_bytes)_mm256_castsi256_si128(v), n);
  if (n > 16) {
    simd_store_bytes(p + 16, (simd_bytes)_mm256_extracti128_si256(v, 1), n - 16);
  }
}
SIMD_INLINE vu8 vu8_splat_part(const uint8_t* p) {
  return _mm256_broadcastsi128_si256(simd_load_part(p));
}
SIMD_INLINE vu8 vu8_gather_parts(const uint8_t* const* rows, size_t at) {
  return _mm256_set_m128i(simd_load_part(rows[1] + at), simd_load_part(rows[0] + at));
}
SIMD_INLINE void vu8_scatter_parts(uint8_t* const* rows, size_t at, vu8 v) {
  simd_store_part(rows[0] + at, _mm256_castsi256_si128(v));
  simd_store_part(rows[1] + at, _mm256_extracti128_si256(v, 1));
}
SIMD_INLINE vu8 simd_order_packed(vu8 v) {
  return _mm256_permutevar8x32_epi32(v, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}
SIMD_INLINE void vi32_order_quad(vi32 quad[4]) {
  const vi32 high01 = _mm256_permute2x128_si256(quad[0], quad[1], 0x31);
  quad[0] = _mm256_permute2x128_si256(quad[0], quad[1], 0x20);
  quad[1] = _mm256_permute2x128_si256(quad[2], quad[3], 0x20);
  quad[3] = _mm256_permute2x128_si256(quad[2], quad[3], 0x31);
  quad[2] = high01;
}

#include "src/simd/x86/shared-bytes.h"

#endif
