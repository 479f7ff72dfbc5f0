// The vector vocabulary on AVX2 with FMA and F16C. scalar.h defines each name.
#ifndef QUERN_SIMD_X86_AVX2_H
#define QUERN_SIMD_X86_AVX2_H

#include <immintrin.h>
#include <stddef.h>
#include <stdint.h>

typedef __m256 vf32;
typedef __m256i vi32;
typedef __m256i vmask;

#define SIMD_X86(name) _mm256_##name
#include "src/simd/partial.h"
#include "src/simd/x86/shared.h"

SIMD_INLINE vf32 vf32_load(const float* p) { return _mm256_loadu_ps(p); }
SIMD_INLINE void vf32_store(float* p, vf32 v) { _mm256_storeu_ps(p, v); }
SIMD_INLINE vi32 vi32_load(const uint32_t* p) { return _mm256_loadu_si256((const void*)p); }
SIMD_INLINE void vi32_store(uint32_t* p, vi32 v) { _mm256_storeu_si256((void*)p, v); }
// Masked loads may fault on AMD when a masked lane lies in an unmapped page, so these use none.
SIMD_INLINE vi32 vi32_load_n(const uint32_t* p, size_t n) {
  if (n <= 4) {
    return _mm256_set_m128i(_mm_setzero_si128(), (__m128i)simd_load_bytes(p, 4 * n));
  }
  return _mm256_set_m128i((__m128i)simd_load_bytes(p + 4, 4 * (n - 4)),
                          (__m128i)simd_load_bytes(p, 16));
}
SIMD_INLINE void vi32_store_n(uint32_t* p, vi32 v, size_t n) {
  __m128i rest = _mm256_castsi256_si128(v);
  if (n > 4) {
    simd_store_bytes(p, (simd_bytes)rest, 16);
    rest = _mm256_extracti128_si256(v, 1);
    p += 4;
    n -= 4;
  }
  simd_store_bytes(p, (simd_bytes)rest, 4 * n);
}
SIMD_INLINE vf32 vf32_load_n(const float* p, size_t n) {
  return (vf32)vi32_load_n((const uint32_t*)p, n);
}
SIMD_INLINE void vf32_store_n(float* p, vf32 v, size_t n) {
  vi32_store_n((uint32_t*)p, (vi32)v, n);
}
// Two entries, in the even and the odd lanes.
SIMD_INLINE vi32 simd_look_up_pair(const uint32_t* table, uint64_t indices) {
  return _mm256_blend_epi32(_mm256_set1_epi32((int)table[(uint32_t)indices]),
                            _mm256_set1_epi32((int)table[indices >> 32]), 0xAA);
}
// Not the gather instruction, which microcode updates made several times slower on many Intel
// cores.
SIMD_INLINE vi32 vi32_gather(const uint32_t* table, vi32 index) {
  const vi32 low =
      _mm256_blend_epi32(simd_look_up_pair(table, _mm256_extract_epi64(index, 0)),
                         simd_look_up_pair(table, _mm256_extract_epi64(index, 1)), 0x0C);
  const vi32 high =
      _mm256_blend_epi32(simd_look_up_pair(table, _mm256_extract_epi64(index, 2)),
                         simd_look_up_pair(table, _mm256_extract_epi64(index, 3)), 0xC0);
  return _mm256_blend_epi32(low, high, 0xF0);
}

SIMD_INLINE vi32 simd_widen_u8(simd_bytes b) { return _mm256_cvtepu8_epi32((__m128i)b); }
SIMD_INLINE vi32 simd_widen_i8(simd_bytes b) { return _mm256_cvtepi8_epi32((__m128i)b); }
SIMD_INLINE vi32 simd_widen_u16(simd_bytes b) { return _mm256_cvtepu16_epi32((__m128i)b); }
SIMD_INLINE vi32 simd_widen_i16(simd_bytes b) { return _mm256_cvtepi16_epi32((__m128i)b); }
SIMD_INLINE vf32 simd_widen_f16(simd_bytes b) { return _mm256_cvtph_ps((__m128i)b); }
SIMD_INLINE __m128i simd_narrow_u16(vi32 v) {
  return _mm_packus_epi32(_mm256_castsi256_si128(v), _mm256_extracti128_si256(v, 1));
}
SIMD_INLINE __m128i simd_narrow_i16(vi32 v) {
  return _mm_packs_epi32(_mm256_castsi256_si128(v), _mm256_extracti128_si256(v, 1));
}
SIMD_INLINE __m128i simd_narrow_u8(vi32 v) {
  return _mm_packus_epi16(simd_narrow_i16(v), _mm_setzero_si128());
}
SIMD_INLINE __m128i simd_narrow_i8(vi32 v) {
  return _mm_packs_epi16(simd_narrow_i16(v), _mm_setzero_si128());
}
SIMD_INLINE __m128i simd_narrow_f16(vf32 v) {
  return _mm256_cvtps_ph(v, _MM_FROUND_TO_NEAREST_INT);
}
SIMD_NARROW(vi32, u8, uint8_t, simd_widen_u8, simd_narrow_u8)
SIMD_NARROW(vi32, i8, int8_t, simd_widen_i8, simd_narrow_i8)
SIMD_NARROW(vi32, u16, uint16_t, simd_widen_u16, simd_narrow_u16)
SIMD_NARROW(vi32, i16, int16_t, simd_widen_i16, simd_narrow_i16)
SIMD_NARROW(vf32, f16, uint16_t, simd_widen_f16, simd_narrow_f16)

#define SIMD_HAS_OWN_PAIR_STORE 1
SIMD_INLINE void vi32_store_i8_pair(int8_t* p, vi32 a, vi32 b) {
  const vi32 halves = _mm256_packs_epi32(a, b);
  const __m128i bytes =
      _mm_packs_epi16(_mm256_castsi256_si128(halves), _mm256_extracti128_si256(halves, 1));
  _mm_storeu_si128((void*)p, _mm_shuffle_epi32(bytes, 0xD8));
}

// One shuffle, where widening and shifting would take two turns from the multipliers' pipes.
#define SIMD_HAS_OWN_BF16_LOAD 1
SIMD_INLINE vf32 vf32_load_bf16(const uint16_t* p) {
  const vi32 upper_halves = _mm256_setr_epi32(0x01008080, 0x03028080, 0x05048080, 0x07068080,
                                              0x09088080, 0x0B0A8080, 0x0D0C8080, 0x0F0E8080);
  return (vf32)_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(_mm_loadu_si128((const void*)p)),
                                   upper_halves);
}

SIMD_INLINE vf32 vf32_splat(float x) { return _mm256_set1_ps(x); }
SIMD_INLINE vf32 vf32_add(vf32 a, vf32 b) { return _mm256_add_ps(a, b); }
SIMD_INLINE vf32 vf32_sub(vf32 a, vf32 b) { return _mm256_sub_ps(a, b); }
SIMD_INLINE vf32 vf32_mul(vf32 a, vf32 b) { return _mm256_mul_ps(a, b); }
SIMD_INLINE vf32 vf32_div(vf32 a, vf32 b) { return _mm256_div_ps(a, b); }
SIMD_INLINE vf32 vf32_min(vf32 a, vf32 b) { return _mm256_min_ps(a, b); }
SIMD_INLINE vf32 vf32_max(vf32 a, vf32 b) { return _mm256_max_ps(a, b); }
SIMD_INLINE vf32 vf32_sqrt(vf32 a) { return _mm256_sqrt_ps(a); }
SIMD_INLINE vf32 vf32_madd(vf32 a, vf32 b, vf32 c) { return _mm256_fmadd_ps(a, b, c); }
SIMD_INLINE vf32 vf32_nmadd(vf32 a, vf32 b, vf32 c) { return _mm256_fnmadd_ps(a, b, c); }
SIMD_INLINE vf32 vf32_msub(vf32 a, vf32 b, vf32 c) { return _mm256_fmsub_ps(a, b, c); }

SIMD_INLINE vi32 vi32_splat(uint32_t x) { return _mm256_set1_epi32((int)x); }
SIMD_INLINE vi32 vi32_add(vi32 a, vi32 b) { return _mm256_add_epi32(a, b); }
SIMD_INLINE vi32 vi32_sub(vi32 a, vi32 b) { return _mm256_sub_epi32(a, b); }
SIMD_INLINE vi32 vi32_mul(vi32 a, vi32 b) { return _mm256_mullo_epi32(a, b); }
SIMD_INLINE vi32 vi32_and(vi32 a, vi32 b) { return _mm256_and_si256(a, b); }
SIMD_INLINE vi32 vi32_or(vi32 a, vi32 b) { return _mm256_or_si256(a, b); }
SIMD_INLINE vi32 vi32_xor(vi32 a, vi32 b) { return _mm256_xor_si256(a, b); }
SIMD_INLINE vi32 vi32_min(vi32 a, vi32 b) { return _mm256_min_epi32(a, b); }
SIMD_INLINE vi32 vi32_max(vi32 a, vi32 b) { return _mm256_max_epi32(a, b); }
SIMD_INLINE vi32 vi32_max_unsigned(vi32 a, vi32 b) { return _mm256_max_epu32(a, b); }
SIMD_INLINE vi32 vi32_shl(vi32 a, int count) { return _mm256_slli_epi32(a, count); }
SIMD_INLINE vi32 vi32_shr(vi32 a, int count) { return _mm256_srli_epi32(a, count); }
SIMD_INLINE vi32 vi32_sar(vi32 a, int count) { return _mm256_srai_epi32(a, count); }

SIMD_INLINE vi32 vf32_bits(vf32 a) { return _mm256_castps_si256(a); }
SIMD_INLINE vf32 vf32_from_bits(vi32 bits) { return _mm256_castsi256_ps(bits); }
SIMD_INLINE vf32 vf32_from_i32(vi32 a) { return _mm256_cvtepi32_ps(a); }
SIMD_INLINE vi32 vf32_truncate_to_i32(vf32 a) { return _mm256_cvttps_epi32(a); }
SIMD_INLINE vi32 vf32_round_to_i32(vf32 a) { return _mm256_cvtps_epi32(a); }
SIMD_INLINE vf32 vf32_from_u32(vi32 a) {
  const vf32 low = vf32_from_i32(vi32_and(a, vi32_splat(0xFFFF)));
  return vf32_madd(vf32_from_i32(vi32_shr(a, 16)), vf32_splat(65536.0f), low);
}

SIMD_INLINE vmask vf32_less(vf32 a, vf32 b) { return vf32_bits(_mm256_cmp_ps(a, b, _CMP_LT_OQ)); }
SIMD_INLINE vmask vf32_equal(vf32 a, vf32 b) { return vf32_bits(_mm256_cmp_ps(a, b, _CMP_EQ_OQ)); }
SIMD_INLINE vmask vf32_is_nan(vf32 a) { return vf32_bits(_mm256_cmp_ps(a, a, _CMP_UNORD_Q)); }
SIMD_INLINE vmask vi32_less(vi32 a, vi32 b) { return _mm256_cmpgt_epi32(b, a); }
SIMD_INLINE vmask vi32_equal(vi32 a, vi32 b) { return _mm256_cmpeq_epi32(a, b); }
SIMD_INLINE vf32 vf32_select(vmask m, vf32 yes, vf32 no) {
  return _mm256_blendv_ps(no, yes, vf32_from_bits(m));
}
#define SIMD_HAS_OWN_ZERO_IF 1
SIMD_INLINE vf32 vf32_zero_if(vmask m, vf32 a) { return _mm256_andnot_ps(vf32_from_bits(m), a); }
SIMD_INLINE vi32 vi32_select(vmask m, vi32 yes, vi32 no) { return _mm256_blendv_epi8(no, yes, m); }

SIMD_INLINE float vf32_sum(vf32 a) {
  const __m128 quads = _mm_add_ps(_mm256_castps256_ps128(a), _mm256_extractf128_ps(a, 1));
  const __m128 pairs = _mm_add_ps(quads, _mm_movehl_ps(quads, quads));
  return _mm_cvtss_f32(_mm_add_ss(pairs, _mm_movehdup_ps(pairs)));
}
SIMD_INLINE vf32 vf32_reverse(vf32 a) {
  return _mm256_permutevar8x32_ps(a, _mm256_setr_epi32(7, 6, 5, 4, 3, 2, 1, 0));
}
SIMD_INLINE void vf32_zip(vf32 a, vf32 b, vf32 pair[2]) {
  const vf32 low = _mm256_unpacklo_ps(a, b);
  const vf32 high = _mm256_unpackhi_ps(a, b);
  pair[0] = _mm256_permute2f128_ps(low, high, 0x20);
  pair[1] = _mm256_permute2f128_ps(low, high, 0x31);
}
SIMD_INLINE void vf32_unzip(vf32 low, vf32 high, vf32 even_odd[2]) {
  const vf32 first = _mm256_permute2f128_ps(low, high, 0x20);
  const vf32 second = _mm256_permute2f128_ps(low, high, 0x31);
  even_odd[0] = _mm256_shuffle_ps(first, second, 0x88);
  even_odd[1] = _mm256_shuffle_ps(first, second, 0xDD);
}
SIMD_INLINE void vf32_transpose(vf32 rows[SIMD_LANES]) {
  simd_transpose_quads(rows);
  simd_transpose_quads(rows + 4);
#pragma GCC unroll 4
  for (int i = 0; i < 4; i++) {
    const vf32 top = rows[i];
    rows[i] = _mm256_permute2f128_ps(top, rows[i + 4], 0x20);
    rows[i + 4] = _mm256_permute2f128_ps(top, rows[i + 4], 0x31);
  }
}
// The loads move the halves, which spares the slowest of the shuffles.
#define SIMD_HAS_OWN_TRANSPOSED_LOAD 1
SIMD_INLINE void vf32_load_transposed(const float* p, size_t stride, vf32 columns[SIMD_LANES]) {
#pragma GCC unroll 2
  for (size_t x = 0; x < 8; x += 4) {
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++) {
      columns[x + i] = _mm256_loadu2_m128(p + (i + 4) * stride + x, p + i * stride + x);
    }
    simd_transpose_quads(columns + x);
  }
}

#include "src/simd/derived.h"

#endif
