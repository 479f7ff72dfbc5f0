// The vector vocabulary on SSE4.1. scalar.h defines each name.
#ifndef QUERN_SIMD_X86_SSE41_H
#define QUERN_SIMD_X86_SSE41_H

#include <smmintrin.h>
#include <stddef.h>
#include <stdint.h>

typedef __m128 vf32;
typedef __m128i vi32;
typedef __m128i vmask;

#define SIMD_X86(name) _mm_##name
#include "src/simd/partial.h"
#include "src/simd/x86/shared.h"

SIMD_INLINE vf32 vf32_load(const float* p) { return _mm_loadu_ps(p); }
SIMD_INLINE void vf32_store(float* p, vf32 v) { _mm_storeu_ps(p, v); }
SIMD_INLINE vi32 vi32_load(const uint32_t* p) { return _mm_loadu_si128((const void*)p); }
SIMD_INLINE void vi32_store(uint32_t* p, vi32 v) { _mm_storeu_si128((void*)p, v); }
SIMD_INLINE vf32 vf32_load_n(const float* p, size_t n) { return (vf32)simd_load_bytes(p, 4 * n); }
SIMD_INLINE void vf32_store_n(float* p, vf32 v, size_t n) {
  simd_store_bytes(p, (simd_bytes)v, 4 * n);
}
SIMD_INLINE vi32 vi32_load_n(const uint32_t* p, size_t n) {
  return (vi32)simd_load_bytes(p, 4 * n);
}
SIMD_INLINE void vi32_store_n(uint32_t* p, vi32 v, size_t n) {
  simd_store_bytes(p, (simd_bytes)v, 4 * n);
}
SIMD_INLINE vi32 vi32_gather(const uint32_t* table, vi32 index) {
  return _mm_setr_epi32(
      (int)table[_mm_extract_epi32(index, 0)], (int)table[_mm_extract_epi32(index, 1)],
      (int)table[_mm_extract_epi32(index, 2)], (int)table[_mm_extract_epi32(index, 3)]);
}

SIMD_INLINE vi32 simd_widen_u8(simd_bytes b) { return _mm_cvtepu8_epi32((__m128i)b); }
SIMD_INLINE vi32 simd_widen_i8(simd_bytes b) { return _mm_cvtepi8_epi32((__m128i)b); }
SIMD_INLINE vi32 simd_widen_u16(simd_bytes b) { return _mm_cvtepu16_epi32((__m128i)b); }
SIMD_INLINE vi32 simd_widen_i16(simd_bytes b) { return _mm_cvtepi16_epi32((__m128i)b); }
SIMD_INLINE __m128i simd_narrow_u16(vi32 v) { return _mm_packus_epi32(v, v); }
SIMD_INLINE __m128i simd_narrow_i16(vi32 v) { return _mm_packs_epi32(v, v); }
SIMD_INLINE __m128i simd_narrow_u8(vi32 v) {
  return _mm_packus_epi16(simd_narrow_i16(v), _mm_setzero_si128());
}
SIMD_INLINE __m128i simd_narrow_i8(vi32 v) {
  return _mm_packs_epi16(simd_narrow_i16(v), _mm_setzero_si128());
}
SIMD_NARROW(vi32, u8, uint8_t, simd_widen_u8, simd_narrow_u8)
SIMD_NARROW(vi32, i8, int8_t, simd_widen_i8, simd_narrow_i8)
SIMD_NARROW(vi32, u16, uint16_t, simd_widen_u16, simd_narrow_u16)
SIMD_NARROW(vi32, i16, int16_t, simd_widen_i16, simd_narrow_i16)

SIMD_INLINE vf32 vf32_splat(float x) { return _mm_set1_ps(x); }
SIMD_INLINE vf32 vf32_add(vf32 a, vf32 b) { return _mm_add_ps(a, b); }
SIMD_INLINE vf32 vf32_sub(vf32 a, vf32 b) { return _mm_sub_ps(a, b); }
SIMD_INLINE vf32 vf32_mul(vf32 a, vf32 b) { return _mm_mul_ps(a, b); }
SIMD_INLINE vf32 vf32_div(vf32 a, vf32 b) { return _mm_div_ps(a, b); }
SIMD_INLINE vf32 vf32_min(vf32 a, vf32 b) { return _mm_min_ps(a, b); }
SIMD_INLINE vf32 vf32_max(vf32 a, vf32 b) { return _mm_max_ps(a, b); }
SIMD_INLINE vf32 vf32_sqrt(vf32 a) { return _mm_sqrt_ps(a); }
SIMD_INLINE vf32 vf32_madd(vf32 a, vf32 b, vf32 c) { return vf32_add(vf32_mul(a, b), c); }
SIMD_INLINE vf32 vf32_nmadd(vf32 a, vf32 b, vf32 c) { return vf32_sub(c, vf32_mul(a, b)); }
SIMD_INLINE vf32 vf32_msub(vf32 a, vf32 b, vf32 c) { return vf32_sub(vf32_mul(a, b), c); }

SIMD_INLINE vi32 vi32_splat(uint32_t x) { return _mm_set1_epi32((int)x); }
SIMD_INLINE vi32 vi32_add(vi32 a, vi32 b) { return _mm_add_epi32(a, b); }
SIMD_INLINE vi32 vi32_sub(vi32 a, vi32 b) { return _mm_sub_epi32(a, b); }
SIMD_INLINE vi32 vi32_mul(vi32 a, vi32 b) { return _mm_mullo_epi32(a, b); }
SIMD_INLINE vi32 vi32_and(vi32 a, vi32 b) { return _mm_and_si128(a, b); }
SIMD_INLINE vi32 vi32_or(vi32 a, vi32 b) { return _mm_or_si128(a, b); }
SIMD_INLINE vi32 vi32_xor(vi32 a, vi32 b) { return _mm_xor_si128(a, b); }
SIMD_INLINE vi32 vi32_min(vi32 a, vi32 b) { return _mm_min_epi32(a, b); }
SIMD_INLINE vi32 vi32_max(vi32 a, vi32 b) { return _mm_max_epi32(a, b); }
SIMD_INLINE vi32 vi32_max_unsigned(vi32 a, vi32 b) { return _mm_max_epu32(a, b); }
SIMD_INLINE vi32 vi32_shl(vi32 a, int count) { return _mm_slli_epi32(a, count); }
SIMD_INLINE vi32 vi32_shr(vi32 a, int count) { return _mm_srli_epi32(a, count); }
SIMD_INLINE vi32 vi32_sar(vi32 a, int count) { return _mm_srai_epi32(a, count); }

SIMD_INLINE vi32 vi32_sar_each(vi32 a, vi32 counts) {
  typedef int32_t signed_lanes __attribute__((vector_size(16)));
  return (vi32)((signed_lanes)a >> (signed_lanes)counts);
}

#define SIMD_HAS_OWN_PAIR_STORE 1
SIMD_INLINE void vi32_store_i8_pair(int8_t* p, vi32 a, vi32 b) {
  const vi32 halves = _mm_packs_epi32(a, b);
  simd_store_bytes(p, (simd_bytes)_mm_packs_epi16(halves, halves), 8);
}

SIMD_INLINE vi32 vf32_bits(vf32 a) { return _mm_castps_si128(a); }
SIMD_INLINE vf32 vf32_from_bits(vi32 bits) { return _mm_castsi128_ps(bits); }
SIMD_INLINE vf32 vf32_from_i32(vi32 a) { return _mm_cvtepi32_ps(a); }
SIMD_INLINE vi32 vf32_truncate_to_i32(vf32 a) { return _mm_cvttps_epi32(a); }
SIMD_INLINE vi32 vf32_round_to_i32(vf32 a) { return _mm_cvtps_epi32(a); }
SIMD_INLINE vf32 vf32_from_u32(vi32 a) {
  const vf32 low = vf32_from_i32(vi32_and(a, vi32_splat(0xFFFF)));
  return vf32_madd(vf32_from_i32(vi32_shr(a, 16)), vf32_splat(65536.0f), low);
}

SIMD_INLINE vmask vf32_less(vf32 a, vf32 b) { return vf32_bits(_mm_cmplt_ps(a, b)); }
SIMD_INLINE vmask vf32_equal(vf32 a, vf32 b) { return vf32_bits(_mm_cmpeq_ps(a, b)); }
SIMD_INLINE vmask vf32_is_nan(vf32 a) { return vf32_bits(_mm_cmpunord_ps(a, a)); }
SIMD_INLINE vmask vi32_less(vi32 a, vi32 b) { return _mm_cmplt_epi32(a, b); }
SIMD_INLINE vmask vi32_equal(vi32 a, vi32 b) { return _mm_cmpeq_epi32(a, b); }
SIMD_INLINE vf32 vf32_select(vmask m, vf32 yes, vf32 no) {
  return _mm_blendv_ps(no, yes, vf32_from_bits(m));
}
#define SIMD_HAS_OWN_ZERO_IF 1
SIMD_INLINE vf32 vf32_zero_if(vmask m, vf32 a) { return _mm_andnot_ps(vf32_from_bits(m), a); }
SIMD_INLINE vi32 vi32_select(vmask m, vi32 yes, vi32 no) { return _mm_blendv_epi8(no, yes, m); }

SIMD_INLINE float vf32_sum(vf32 a) {
  const vf32 pairs = _mm_add_ps(a, _mm_movehl_ps(a, a));
  return _mm_cvtss_f32(_mm_add_ss(pairs, _mm_movehdup_ps(pairs)));
}
SIMD_INLINE vf32 vf32_reverse(vf32 a) { return _mm_shuffle_ps(a, a, 0x1B); }
SIMD_INLINE void vf32_zip(vf32 a, vf32 b, vf32 pair[2]) {
  pair[0] = _mm_unpacklo_ps(a, b);
  pair[1] = _mm_unpackhi_ps(a, b);
}
SIMD_INLINE void vf32_unzip(vf32 low, vf32 high, vf32 even_odd[2]) {
  even_odd[0] = _mm_shuffle_ps(low, high, 0x88);
  even_odd[1] = _mm_shuffle_ps(low, high, 0xDD);
}
SIMD_INLINE void vf32_transpose(vf32 rows[SIMD_LANES]) {
  _MM_TRANSPOSE4_PS(rows[0], rows[1], rows[2], rows[3]);
}

#include "src/simd/derived.h"
#include "src/simd/software-f16.h"

#endif
