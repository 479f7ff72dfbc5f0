// The part of scalar-pairs.h that x86 has at every width.
#ifndef QUERN_SIMD_X86_SHARED_PAIRS_H
#define QUERN_SIMD_X86_SHARED_PAIRS_H

SIMD_INLINE vi32 vi16_load(const int16_t* p) { return vi32_load((const void*)p); }
SIMD_INLINE void vi16_store(int16_t* p, vi32 v) { vi32_store((void*)p, v); }
SIMD_INLINE vi32 vi16_add(vi32 a, vi32 b) { return SIMD_X86(add_epi16)(a, b); }
SIMD_INLINE vi32 vi16_sub(vi32 a, vi32 b) { return SIMD_X86(sub_epi16)(a, b); }
SIMD_INLINE vi32 vi16_mul(vi32 a, vi32 b) { return SIMD_X86(mullo_epi16)(a, b); }
SIMD_INLINE vi32 vi16_halving_add(vi32 a, vi32 b) {
  return vi16_add(a & b, SIMD_X86(srai_epi16)(a ^ b, 1));
}
SIMD_INLINE vi32 vi16_halving_sub(vi32 a, vi32 b) {
  return vi16_sub(SIMD_X86(srai_epi16)(a ^ b, 1), ~a & b);
}
SIMD_INLINE vi32 vi16_mul_q12(vi32 a, vi32 b) {
  return SIMD_X86(slli_epi16)(SIMD_X86(mulhi_epi16)(a, b), 4) |
         SIMD_X86(srli_epi16)(vi16_mul(a, b), 12);
}
SIMD_INLINE vi32 vi16_mul_q15(vi32 a, vi32 b) { return SIMD_X86(mulhrs_epi16)(a, b); }
SIMD_INLINE vi32 vi16_abs(vi32 a) { return SIMD_X86(abs_epi16)(a); }
SIMD_INLINE vi32 vi16_norm(vi32 a) { return SIMD_X86(madd_epi16)(a, a); }

#define SIMD_COMPLEX_FACTOR(re, im) \
  { re, -(im), im, re }
SIMD_INLINE vi32 vi16_complex_mul(vi32 z, vi32 first, vi32 second) {
  const vi32 re = vi32_add(SIMD_X86(madd_epi16)(z, first), vi32_splat(16384));
  const vi32 im = vi32_add(SIMD_X86(madd_epi16)(z, second), vi32_splat(16384));
  return simd_blend_halves(vi32_shr(re, 15), vi32_add(im, im));
}

SIMD_INLINE vi32 vi32_mul_shr(vi32 a, vi32 b, int count) {
  const __m128i shift = _mm_cvtsi32_si128(count);
  const vi32 even = SIMD_X86(mul_epu32)(a, b);
  const vi32 odd = SIMD_X86(mul_epu32)(SIMD_X86(srli_epi64)(a, 32), SIMD_X86(srli_epi64)(b, 32));
  return (SIMD_X86(srl_epi64)(even, shift) & 0xFFFFFFFF) |
         SIMD_X86(slli_epi64)(SIMD_X86(srl_epi64)(odd, shift), 32);
}

#endif
