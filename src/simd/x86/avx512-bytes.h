// Vectors of bytes on AVX-512. scalar-bytes.h defines each name.
#ifndef QUERN_SIMD_X86_AVX512_BYTES_H
#define QUERN_SIMD_X86_AVX512_BYTES_H

typedef vi32 vu8;

SIMD_INLINE vu8 vu8_load_n(const uint8_t* p, size_t n) {
  return _mm512_maskz_loadu_epi8(UINT64_MAX >> (64 - n), p);
}
SIMD_INLINE void vu8_store_n(uint8_t* p, vu8 v, size_t n) {
  _mm512_mask_storeu_epi8(p, UINT64_MAX >> (64 - n), v);
}
SIMD_INLINE vu8 vu8_splat_part(const uint8_t* p) {
  return _mm512_broadcast_i32x4(simd_load_part(p));
}
SIMD_INLINE vu8 vu8_gather_parts(const uint8_t* const* rows, size_t at) {
  vu8 v = _mm512_castsi128_si512(simd_load_part(rows[0] + at));
  v = _mm512_inserti32x4(v, simd_load_part(rows[1] + at), 1);
  v = _mm512_inserti32x4(v, simd_load_part(rows[2] + at), 2);
  return _mm512_inserti32x4(v, simd_load_part(rows[3] + at), 3);
}
SIMD_INLINE void vu8_scatter_parts(uint8_t* const* rows, size_t at, vu8 v) {
  simd_store_part(rows[0] + at, _mm512_castsi512_si128(v));
  simd_store_part(rows[1] + at, _mm512_extracti32x4_epi32(v, 1));
  simd_store_part(rows[2] + at, _mm512_extracti32x4_epi32(v, 2));
  simd_store_part(rows[3] + at, _mm512_extracti32x4_epi32(v, 3));
}
SIMD_INLINE vu8 simd_order_packed(vu8 v) {
  return _mm512_permutexvar_epi32(
      _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15), v);
}
SIMD_INLINE void vi32_order_quad(vi32 quad[4]) { simd_transpose_parts(quad); }

#include "src/simd/x86/shared-bytes.h"

#endif
