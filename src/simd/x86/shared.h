// What the x86 vocabularies have in common. Each also defines SIMD_X86, which gives an intrinsic
// the prefix of its width.
#ifndef QUERN_SIMD_X86_SHARED_H
#define QUERN_SIMD_X86_SHARED_H

#define SIMD_PIN(vector) __asm__("" : "+v"(vector))

// Pins a result while its operands still live, so that it cannot take the register of one.
SIMD_INLINE vf32 simd_pin_after(vf32 result, vf32 a, vf32 b) {
  __asm__("" : "+v"(result) : "v"(a), "v"(b));
  return result;
}

SIMD_INLINE __m128i simd_load_part(const uint8_t* p) { return _mm_loadu_si128((const void*)p); }
SIMD_INLINE void simd_store_part(uint8_t* p, __m128i v) { _mm_storeu_si128((void*)p, v); }

SIMD_INLINE vi32 vi32_mul_q31(vi32 a, vi32 b) {
  const vi32 half = SIMD_X86(srli_epi64)(SIMD_X86(set1_epi32)(1 << 30), 32);
  const vi32 even = SIMD_X86(add_epi64)(SIMD_X86(mul_epi32)(a, b), half);
  const vi32 odd = SIMD_X86(add_epi64)(
      SIMD_X86(mul_epi32)(SIMD_X86(srli_epi64)(a, 32), SIMD_X86(srli_epi64)(b, 32)), half);
  return (SIMD_X86(srli_epi64)(even, 31) & 0xFFFFFFFF) |
         (SIMD_X86(slli_epi64)(odd, 1) & -0x100000000);
}

#if SIMD_LANES > 4
SIMD_INLINE vi32 vi32_sar_each(vi32 a, vi32 counts) { return SIMD_X86(srav_epi32)(a, counts); }

SIMD_INLINE void vf32_zip_parts(vf32 a, vf32 b, vf32 pair[2]) {
  pair[0] = SIMD_X86(unpacklo_ps)(a, b);
  pair[1] = SIMD_X86(unpackhi_ps)(a, b);
}
SIMD_INLINE void vf32_unzip_parts(vf32 low, vf32 high, vf32 even_odd[2]) {
  even_odd[0] = SIMD_X86(shuffle_ps)(low, high, 0x88);
  even_odd[1] = SIMD_X86(shuffle_ps)(low, high, 0xDD);
}

// Transposes the 4×4 block in each 128-bit part of four rows.
SIMD_INLINE void simd_transpose_quads(vf32 rows[4]) {
  const vf32 low01 = SIMD_X86(unpacklo_ps)(rows[0], rows[1]);
  const vf32 high01 = SIMD_X86(unpackhi_ps)(rows[0], rows[1]);
  const vf32 low23 = SIMD_X86(unpacklo_ps)(rows[2], rows[3]);
  const vf32 high23 = SIMD_X86(unpackhi_ps)(rows[2], rows[3]);
  rows[0] = SIMD_X86(shuffle_ps)(low01, low23, 0x44);
  rows[1] = SIMD_X86(shuffle_ps)(low01, low23, 0xEE);
  rows[2] = SIMD_X86(shuffle_ps)(high01, high23, 0x44);
  rows[3] = SIMD_X86(shuffle_ps)(high01, high23, 0xEE);
}
#endif

#endif
