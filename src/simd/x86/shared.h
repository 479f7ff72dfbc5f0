// What the x86 vocabularies have in common. Each also defines SIMD_X86, which gives an intrinsic
// the prefix of its width.
#ifndef QUERN_SIMD_X86_SHARED_H
#define QUERN_SIMD_X86_SHARED_H

#define SIMD_PIN(vector) __asm__("" : "+v"(vector))

SIMD_INLINE __m128i simd_load_part(const uint8_t* p) { return _mm_loadu_si128((const void*)p); }
SIMD_INLINE void simd_store_part(uint8_t* p, __m128i v) { _mm_storeu_si128((void*)p, v); }

#if SIMD_LANES > 4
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
