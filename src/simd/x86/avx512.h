// The vector vocabulary on AVX-512 F, CD, BW, DQ and VL. scalar.h defines each name.
#ifndef QUERN_SIMD_X86_AVX512_H
#define QUERN_SIMD_X86_AVX512_H

#include <immintrin.h>
#include <stddef.h>
#include <stdint.h>

typedef __m512 vf32;
typedef __m512i vi32;
typedef __mmask16 vmask;

#define SIMD_X86(name) _mm512_##name
#include "src/simd/x86/shared.h"

SIMD_INLINE vmask simd_first_lanes(size_t n) { return (vmask)((1U << n) - 1); }

SIMD_INLINE vf32 vf32_load(const float* p) { return _mm512_loadu_ps(p); }
SIMD_INLINE void vf32_store(float* p, vf32 v) { _mm512_storeu_ps(p, v); }
SIMD_INLINE vi32 vi32_load(const uint32_t* p) { return _mm512_loadu_si512((const void*)p); }
SIMD_INLINE void vi32_store(uint32_t* p, vi32 v) { _mm512_storeu_si512((void*)p, v); }
SIMD_INLINE vf32 vf32_load_n(const float* p, size_t n) {
  return _mm512_maskz_loadu_ps(simd_first_lanes(n), p);
}
SIMD_INLINE void vf32_store_n(float* p, vf32 v, size_t n) {
  _mm512_mask_storeu_ps(p, simd_first_lanes(n), v);
}
SIMD_INLINE vi32 vi32_load_n(const uint32_t* p, size_t n) {
  return _mm512_maskz_loadu_epi32(simd_first_lanes(n), p);
}
SIMD_INLINE void vi32_store_n(uint32_t* p, vi32 v, size_t n) {
  _mm512_mask_storeu_epi32(p, simd_first_lanes(n), v);
}
SIMD_INLINE vi32 vi32_gather(const uint32_t* table, vi32 index) {
  return _mm512_i32gather_epi32(index, table, 4);
}

// Defines the four loads and stores of a type of `bits` bits, of which 16 fill a `width`-bit
// register.
#define SIMD_NARROW(vector, suffix, element, prefix, width, bits, widen, narrow)  \
  SIMD_INLINE vector vector##_load_##suffix(const element p[]) {                  \
    return widen(prefix##_loadu_si##width((const void*)p));                       \
  }                                                                               \
  SIMD_INLINE void vector##_store_##suffix(element p[], vector v) {               \
    prefix##_storeu_si##width((void*)p, narrow(v));                               \
  }                                                                               \
  SIMD_INLINE vector vector##_load_##suffix##_n(const element p[], size_t n) {    \
    return widen(prefix##_maskz_loadu_epi##bits(simd_first_lanes(n), p));         \
  }                                                                               \
  SIMD_INLINE void vector##_store_##suffix##_n(element p[], vector v, size_t n) { \
    prefix##_mask_storeu_epi##bits(p, simd_first_lanes(n), narrow(v));            \
  }
SIMD_INLINE __m256i simd_narrow_f16(vf32 v) {
  return _mm512_cvtps_ph(v, _MM_FROUND_TO_NEAREST_INT);
}
SIMD_NARROW(vi32, u8, uint8_t, _mm, 128, 8, _mm512_cvtepu8_epi32, _mm512_cvtepi32_epi8)
SIMD_NARROW(vi32, i8, int8_t, _mm, 128, 8, _mm512_cvtepi8_epi32, _mm512_cvtepi32_epi8)
SIMD_NARROW(vi32, u16, uint16_t, _mm256, 256, 16, _mm512_cvtepu16_epi32, _mm512_cvtepi32_epi16)
SIMD_NARROW(vi32, i16, int16_t, _mm256, 256, 16, _mm512_cvtepi16_epi32, _mm512_cvtepi32_epi16)
SIMD_NARROW(vf32, f16, uint16_t, _mm256, 256, 16, _mm512_cvtph_ps, simd_narrow_f16)

SIMD_INLINE vf32 vf32_splat(float x) { return _mm512_set1_ps(x); }
SIMD_INLINE vf32 vf32_add(vf32 a, vf32 b) { return _mm512_add_ps(a, b); }
SIMD_INLINE vf32 vf32_sub(vf32 a, vf32 b) { return _mm512_sub_ps(a, b); }
SIMD_INLINE vf32 vf32_mul(vf32 a, vf32 b) { return _mm512_mul_ps(a, b); }
SIMD_INLINE vf32 vf32_div(vf32 a, vf32 b) { return _mm512_div_ps(a, b); }
SIMD_INLINE vf32 vf32_min(vf32 a, vf32 b) { return _mm512_min_ps(a, b); }
SIMD_INLINE vf32 vf32_max(vf32 a, vf32 b) { return _mm512_max_ps(a, b); }
SIMD_INLINE vf32 vf32_sqrt(vf32 a) { return _mm512_sqrt_ps(a); }
SIMD_INLINE vf32 vf32_madd(vf32 a, vf32 b, vf32 c) { return _mm512_fmadd_ps(a, b, c); }
SIMD_INLINE vf32 vf32_nmadd(vf32 a, vf32 b, vf32 c) { return _mm512_fnmadd_ps(a, b, c); }
SIMD_INLINE vf32 vf32_msub(vf32 a, vf32 b, vf32 c) { return _mm512_fmsub_ps(a, b, c); }

SIMD_INLINE vi32 vi32_splat(uint32_t x) { return _mm512_set1_epi32((int)x); }
SIMD_INLINE vi32 vi32_add(vi32 a, vi32 b) { return _mm512_add_epi32(a, b); }
SIMD_INLINE vi32 vi32_sub(vi32 a, vi32 b) { return _mm512_sub_epi32(a, b); }
SIMD_INLINE vi32 vi32_mul(vi32 a, vi32 b) { return _mm512_mullo_epi32(a, b); }
SIMD_INLINE vi32 vi32_and(vi32 a, vi32 b) { return _mm512_and_si512(a, b); }
SIMD_INLINE vi32 vi32_or(vi32 a, vi32 b) { return _mm512_or_si512(a, b); }
SIMD_INLINE vi32 vi32_xor(vi32 a, vi32 b) { return _mm512_xor_si512(a, b); }
SIMD_INLINE vi32 vi32_min(vi32 a, vi32 b) { return _mm512_min_epi32(a, b); }
SIMD_INLINE vi32 vi32_max(vi32 a, vi32 b) { return _mm512_max_epi32(a, b); }
SIMD_INLINE vi32 vi32_max_unsigned(vi32 a, vi32 b) { return _mm512_max_epu32(a, b); }
SIMD_INLINE vi32 vi32_shl(vi32 a, int count) { return _mm512_slli_epi32(a, count); }
SIMD_INLINE vi32 vi32_shr(vi32 a, int count) { return _mm512_srli_epi32(a, count); }
SIMD_INLINE vi32 vi32_sar(vi32 a, int count) { return _mm512_srai_epi32(a, count); }

SIMD_INLINE vi32 vf32_bits(vf32 a) { return _mm512_castps_si512(a); }
SIMD_INLINE vf32 vf32_from_bits(vi32 bits) { return _mm512_castsi512_ps(bits); }
SIMD_INLINE vf32 vf32_from_i32(vi32 a) { return _mm512_cvtepi32_ps(a); }
SIMD_INLINE vi32 vf32_truncate_to_i32(vf32 a) { return _mm512_cvttps_epi32(a); }
SIMD_INLINE vi32 vf32_round_to_i32(vf32 a) { return _mm512_cvtps_epi32(a); }
SIMD_INLINE vf32 vf32_from_u32(vi32 a) { return _mm512_cvtepu32_ps(a); }

SIMD_INLINE vmask vf32_less(vf32 a, vf32 b) { return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ); }
SIMD_INLINE vmask vf32_equal(vf32 a, vf32 b) { return _mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ); }
SIMD_INLINE vmask vf32_is_nan(vf32 a) { return _mm512_cmp_ps_mask(a, a, _CMP_UNORD_Q); }
SIMD_INLINE vmask vi32_less(vi32 a, vi32 b) { return _mm512_cmplt_epi32_mask(a, b); }
SIMD_INLINE vmask vi32_equal(vi32 a, vi32 b) { return _mm512_cmpeq_epi32_mask(a, b); }
SIMD_INLINE vf32 vf32_select(vmask m, vf32 yes, vf32 no) {
  return _mm512_mask_blend_ps(m, no, yes);
}
SIMD_INLINE vi32 vi32_select(vmask m, vi32 yes, vi32 no) {
  return _mm512_mask_blend_epi32(m, no, yes);
}

SIMD_INLINE float vf32_sum(vf32 a) { return _mm512_reduce_add_ps(a); }
SIMD_INLINE vf32 vf32_reverse(vf32 a) {
  return _mm512_permutexvar_ps(
      _mm512_set_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15), a);
}
SIMD_INLINE void vf32_zip(vf32 a, vf32 b, vf32 pair[2]) {
  const vi32 low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
  pair[0] = _mm512_permutex2var_ps(a, low, b);
  pair[1] = _mm512_permutex2var_ps(a, vi32_add(low, vi32_splat(8)), b);
}
SIMD_INLINE void vf32_unzip(vf32 low, vf32 high, vf32 even_odd[2]) {
  const vi32 even = _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
  even_odd[0] = _mm512_permutex2var_ps(low, even, high);
  even_odd[1] = _mm512_permutex2var_ps(low, vi32_add(even, vi32_splat(1)), high);
}
// Part j of v[i] trades places with part i of v[j].
SIMD_INLINE void simd_transpose_parts(vi32 v[4]) {
  const vi32 even01 = _mm512_shuffle_i32x4(v[0], v[1], 0x88);
  const vi32 odd01 = _mm512_shuffle_i32x4(v[0], v[1], 0xDD);
  const vi32 even23 = _mm512_shuffle_i32x4(v[2], v[3], 0x88);
  const vi32 odd23 = _mm512_shuffle_i32x4(v[2], v[3], 0xDD);
  v[0] = _mm512_shuffle_i32x4(even01, even23, 0x88);
  v[1] = _mm512_shuffle_i32x4(odd01, odd23, 0x88);
  v[2] = _mm512_shuffle_i32x4(even01, even23, 0xDD);
  v[3] = _mm512_shuffle_i32x4(odd01, odd23, 0xDD);
}
SIMD_INLINE void vf32_transpose(vf32 rows[SIMD_LANES]) {
#pragma GCC unroll 4
  for (int i = 0; i < 16; i += 4) {
    simd_transpose_quads(rows + i);
  }
#pragma GCC unroll 4
  for (int i = 0; i < 4; i++) {
    const vf32 even01 = _mm512_shuffle_f32x4(rows[i], rows[i + 4], 0x88);
    const vf32 odd01 = _mm512_shuffle_f32x4(rows[i], rows[i + 4], 0xDD);
    const vf32 even23 = _mm512_shuffle_f32x4(rows[i + 8], rows[i + 12], 0x88);
    const vf32 odd23 = _mm512_shuffle_f32x4(rows[i + 8], rows[i + 12], 0xDD);
    rows[i] = _mm512_shuffle_f32x4(even01, even23, 0x88);
    rows[i + 4] = _mm512_shuffle_f32x4(odd01, odd23, 0x88);
    rows[i + 8] = _mm512_shuffle_f32x4(even01, even23, 0xDD);
    rows[i + 12] = _mm512_shuffle_f32x4(odd01, odd23, 0xDD);
  }
}

SIMD_INLINE vf32 vf32_scale(vf32 a, vf32 exponent) { return _mm512_scalef_ps(a, exponent); }
SIMD_INLINE vf32 vf32_scale_or_zero(vf32 a, vf32 exponent) {
  const __mmask16 stays = _mm512_cmp_ps_mask(exponent, vf32_splat(-126.0f), _CMP_NLT_UQ);
  return _mm512_maskz_scalef_ps(stays, a, exponent);
}
SIMD_INLINE vf32 vf32_fraction(vf32 a) { return _mm512_reduce_ps(a, _MM_FROUND_TO_NEG_INF); }
SIMD_INLINE vf32 vf32_exponent(vf32 a) { return _mm512_getexp_ps(a); }
// Control 3 gives NaN below zero.
SIMD_INLINE vf32 vf32_mantissa(vf32 a) { return _mm512_getmant_ps(a, _MM_MANT_NORM_p75_1p5, 3); }
SIMD_INLINE vf32 vf32_look_up32(const float table[32], vi32 index) {
  return _mm512_permutex2var_ps(vf32_load(table), index, vf32_load(table + 16));
}

#include "src/simd/derived.h"

#endif
