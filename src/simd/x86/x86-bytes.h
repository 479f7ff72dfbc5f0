// Vectors of bytes on SSE4.1, AVX2 and AVX-512, whose instructions do the same to each 16-byte
// part. scalar-bytes.h defines the names, apart from the dot products at the end.
#ifndef QUERN_SIMD_X86_BYTES_H
#define QUERN_SIMD_X86_BYTES_H

#include "src/simd/saturate.h"

typedef vi32 vu8;

SIMD_INLINE vu8 vu8_load(const uint8_t* p) { return vi32_load((const void*)p); }
SIMD_INLINE void vu8_store(uint8_t* p, vu8 v) { vi32_store((void*)p, v); }
SIMD_INLINE __m128i simd_load_part(const uint8_t* p) { return _mm_loadu_si128((const void*)p); }
SIMD_INLINE void simd_store_part(uint8_t* p, __m128i v) { _mm_storeu_si128((void*)p, v); }

// Packing four vectors deals their parts out in turn. simd_order_packed() puts the packed bytes in
// order, and simd_order_quad() does that for the four vectors that vu8_pair() deals.
#if SIMD_LANES == 16
#define SIMD_X86(name) _mm512_##name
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
SIMD_INLINE vu8 vu8_load_parts(const uint8_t* p, size_t stride) {
  return vu8_gather_parts((const uint8_t*[]){p, p + stride, p + 2 * stride, p + 3 * stride}, 0);
}
SIMD_INLINE void vu8_store_parts(uint8_t* p, size_t stride, vu8 v) {
  vu8_scatter_parts((uint8_t*[]){p, p + stride, p + 2 * stride, p + 3 * stride}, 0, v);
}
SIMD_INLINE vu8 simd_order_packed(vu8 v) {
  return _mm512_permutexvar_epi32(
      _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15), v);
}
SIMD_INLINE void simd_order_quad(vi32 quad[4]) {
  const vi32 even01 = _mm512_shuffle_i32x4(quad[0], quad[1], 0x88);
  const vi32 odd01 = _mm512_shuffle_i32x4(quad[0], quad[1], 0xDD);
  const vi32 even23 = _mm512_shuffle_i32x4(quad[2], quad[3], 0x88);
  const vi32 odd23 = _mm512_shuffle_i32x4(quad[2], quad[3], 0xDD);
  quad[0] = _mm512_shuffle_i32x4(even01, even23, 0x88);
  quad[1] = _mm512_shuffle_i32x4(odd01, odd23, 0x88);
  quad[2] = _mm512_shuffle_i32x4(even01, even23, 0xDD);
  quad[3] = _mm512_shuffle_i32x4(odd01, odd23, 0xDD);
}
#elif SIMD_LANES == 8
#define SIMD_X86(name) _mm256_##name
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
SIMD_INLINE vu8 vu8_load_parts(const uint8_t* p, size_t stride) {
  return vu8_gather_parts((const uint8_t*[]){p, p + stride}, 0);
}
SIMD_INLINE void vu8_store_parts(uint8_t* p, size_t stride, vu8 v) {
  vu8_scatter_parts((uint8_t*[]){p, p + stride}, 0, v);
}
SIMD_INLINE vu8 simd_order_packed(vu8 v) {
  return _mm256_permutevar8x32_epi32(v, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}
SIMD_INLINE void simd_order_quad(vi32 quad[4]) {
  const vi32 high01 = _mm256_permute2x128_si256(quad[0], quad[1], 0x31);
  quad[0] = _mm256_permute2x128_si256(quad[0], quad[1], 0x20);
  quad[1] = _mm256_permute2x128_si256(quad[2], quad[3], 0x20);
  quad[3] = _mm256_permute2x128_si256(quad[2], quad[3], 0x31);
  quad[2] = high01;
}
#else
#define SIMD_X86(name) _mm_##name
SIMD_INLINE vu8 vu8_load_n(const uint8_t* p, size_t n) { return (vu8)simd_load_bytes(p, n); }
SIMD_INLINE void vu8_store_n(uint8_t* p, vu8 v, size_t n) { simd_store_bytes(p, (simd_bytes)v, n); }
SIMD_INLINE vu8 vu8_splat_part(const uint8_t* p) { return simd_load_part(p); }
SIMD_INLINE vu8 vu8_gather_parts(const uint8_t* const* rows, size_t at) {
  return simd_load_part(*rows + at);
}
SIMD_INLINE void vu8_scatter_parts(uint8_t* const* rows, size_t at, vu8 v) {
  simd_store_part(*rows + at, v);
}
SIMD_INLINE vu8 vu8_load_parts(const uint8_t* p, size_t stride) {
  (void)stride;
  return simd_load_part(p);
}
SIMD_INLINE void vu8_store_parts(uint8_t* p, size_t stride, vu8 v) {
  (void)stride;
  simd_store_part(p, v);
}
SIMD_INLINE vu8 simd_order_packed(vu8 v) { return v; }
SIMD_INLINE void simd_order_quad(const vi32 quad[4]) { (void)quad; }
#endif

SIMD_INLINE void vu8_zip(vu8 a, vu8 b, vu8 pair[2]) {
  pair[0] = SIMD_X86(unpacklo_epi8)(a, b);
  pair[1] = SIMD_X86(unpackhi_epi8)(a, b);
}

SIMD_INLINE void vu8_transpose_words(vu8 quad[4]) {
  const vu8 low01 = SIMD_X86(unpacklo_epi32)(quad[0], quad[1]);
  const vu8 high01 = SIMD_X86(unpackhi_epi32)(quad[0], quad[1]);
  const vu8 low23 = SIMD_X86(unpacklo_epi32)(quad[2], quad[3]);
  const vu8 high23 = SIMD_X86(unpackhi_epi32)(quad[2], quad[3]);
  quad[0] = SIMD_X86(unpacklo_epi64)(low01, low23);
  quad[1] = SIMD_X86(unpackhi_epi64)(low01, low23);
  quad[2] = SIMD_X86(unpacklo_epi64)(high01, high23);
  quad[3] = SIMD_X86(unpackhi_epi64)(high01, high23);
}

// Within each part. An index with its top bit set gives 0.
SIMD_INLINE vu8 vu8_shuffle(vu8 v, vu8 index) { return SIMD_X86(shuffle_epi8)(v, index); }

// Saturates signed lanes that are in the order of vu8_pair().
SIMD_INLINE vu8 vu8_from_paired_order(vi32 a, vi32 b, vi32 c, vi32 d) {
  return SIMD_X86(packus_epi16)(SIMD_X86(packs_epi32)(a, b), SIMD_X86(packs_epi32)(c, d));
}

SIMD_INLINE vu8 vu8_from_i32(vi32 a, vi32 b, vi32 c, vi32 d) {
  return simd_order_packed(vu8_from_paired_order(a, b, c, d));
}

// NaN and large negative values convert to INT32_MIN, which then saturates to 0.
SIMD_INLINE vi32 simd_round_byte(vf32 a) { return vf32_round_to_i32(vf32_min(vf32_splat(255), a)); }
SIMD_INLINE vu8 vu8_from_f32(vf32 a, vf32 b, vf32 c, vf32 d) {
  return vu8_from_i32(simd_round_byte(a), simd_round_byte(b), simd_round_byte(c),
                      simd_round_byte(d));
}

// Gives each lane a byte of a in its low half, and the same byte of b in its high half.
SIMD_INLINE void vu8_pair(vu8 a, vu8 b, vi32 quad[4]) {
  vu8 halves[2];
  vu8_zip(a, b, halves);
  vu8_zip(halves[0], vi32_zero(), quad);
  vu8_zip(halves[1], vi32_zero(), quad + 2);
}

// Left alone, compilers repeat a load in each instruction that uses it.
SIMD_INLINE vi32 simd_pin(vi32 v) {
  __asm__("" : "+v"(v));
  return v;
}

// A vi32 that a loop adds to. To GCC, vi32 has 64-bit lanes, and it would copy the sum from one
// type to the other in every turn.
typedef uint32_t vsum __attribute__((vector_size(sizeof(vi32))));

// sum + a.low·b.low + a.high·b.high, where the halves are signed.
SIMD_INLINE vsum vsum_dot_pairs(vsum sum, vi32 a, vi32 b) {
  return sum + (vsum)SIMD_X86(madd_epi16)(a, b);
}
// The same in one instruction, for a function whose target has AVX-512 VNNI.
#define SIMD_DOT_PAIRS_VNNI(sum, a, b) ((vsum)_mm512_dpwssd_epi32((vi32)(sum), a, b))

#endif
