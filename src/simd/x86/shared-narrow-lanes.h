// The capability narrow_lanes, at every width of x86. scalar-bytes.h defines each name.
#ifndef QUERN_SIMD_X86_SHARED_NARROW_LANES_H
#define QUERN_SIMD_X86_SHARED_NARROW_LANES_H

#if SIMD_LANES == 16
SIMD_INLINE __m256i simd_load_half(const int8_t* p, size_t n) {
  return n == 32 ? _mm256_loadu_si256((const void*)p) : _mm256_maskz_loadu_epi8((1U << n) - 1, p);
}
#else
SIMD_INLINE __m128i simd_load_half(const int8_t* p, size_t n) {
  return (__m128i)simd_load_bytes(p, n);
}
#endif

SIMD_INLINE vi32 vi16_load_i8_n(const int8_t* p, size_t n) {
  return SIMD_X86(cvtepi8_epi16)(simd_load_half(p, n));
}

SIMD_INLINE vi32 vi8_load_zipped_n(const int8_t* p, const int8_t* q, size_t n) {
  return SIMD_X86(cvtepu8_epi16)(simd_load_half(p, n)) |
         SIMD_X86(slli_epi16)(SIMD_X86(cvtepu8_epi16)(simd_load_half(q, n)), 8);
}

SIMD_INLINE void vi16_zip_parts(vi32 a, vi32 b, vi32 pair[2]) {
  pair[0] = SIMD_X86(unpacklo_epi16)(a, b);
  pair[1] = SIMD_X86(unpackhi_epi16)(a, b);
}

SIMD_INLINE vi32 vi16_narrow_parts(vi32 a, vi32 b) { return SIMD_X86(packs_epi32)(a, b); }
SIMD_INLINE vi32 vi16_saturating_add(vi32 a, vi32 b) { return SIMD_X86(adds_epi16)(a, b); }

SIMD_INLINE vi32 vi8_narrow(vi32 a, vi32 b) {
  const vi32 packed = SIMD_X86(packs_epi16)(a, b);
#if SIMD_LANES == 16
  return _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), packed);
#elif SIMD_LANES == 8
  return _mm256_permute4x64_epi64(packed, 0xD8);
#else
  return packed;
#endif
}

SIMD_INLINE vi32 vi8_narrow_half(vi32 a) {
#if SIMD_LANES == 16
  return _mm512_castsi256_si512(_mm512_cvtsepi16_epi8(a));
#elif SIMD_LANES == 8
  return _mm256_castsi128_si256(
      _mm_packs_epi16(_mm256_castsi256_si128(a), _mm256_extracti128_si256(a, 1)));
#else
  return _mm_packs_epi16(a, a);
#endif
}

SIMD_INLINE void vi8_store_half(int8_t* p, vi32 v) {
#if SIMD_LANES == 16
  _mm256_storeu_si256((void*)p, _mm512_castsi512_si256(v));
#elif SIMD_LANES == 8
  _mm_storeu_si128((void*)p, _mm256_castsi256_si128(v));
#else
  _mm_storel_epi64((void*)p, v);
#endif
}

SIMD_INLINE void vi8_store_halves(int8_t* p, int8_t* q, vi32 v) {
  vi8_store_half(p, v);
#if SIMD_LANES == 16
  _mm256_storeu_si256((void*)q, _mm512_extracti64x4_epi64(v, 1));
#elif SIMD_LANES == 8
  _mm_storeu_si128((void*)q, _mm256_extracti128_si256(v, 1));
#else
  vi8_store_half(q, _mm_unpackhi_epi64(v, v));
#endif
}

#endif
