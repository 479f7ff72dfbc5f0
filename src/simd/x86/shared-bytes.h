// The part of scalar-bytes.h that x86 has at every width, since its instructions do the same to
// each 16-byte part.
#ifndef QUERN_SIMD_X86_SHARED_BYTES_H
#define QUERN_SIMD_X86_SHARED_BYTES_H

#include "src/simd/saturate.h"
#include "src/simd/strided-parts.h"
#include "src/simd/x86/shared-narrow-lanes.h"

SIMD_INLINE vu8 vu8_load(const uint8_t* p) { return vi32_load((const void*)p); }
SIMD_INLINE void vu8_store(uint8_t* p, vu8 v) { vi32_store((void*)p, v); }
SIMD_INLINE vu8 vu8_zero(void) { return vi32_zero(); }
SIMD_INLINE vu8 vu8_or(vu8 a, vu8 b) { return vi32_or(a, b); }
SIMD_INLINE vi32 vu8_words(vu8 v) { return v; }
SIMD_INLINE vi32 vu8_quarter(vu8 v, int index) {
  uint8_t bytes[4 * SIMD_LANES];
  vu8_store(bytes, v);
  return vi32_load_u8(bytes + index * SIMD_LANES);
}

SIMD_INLINE void simd_zip_bytes(vu8 a, vu8 b, vu8 pair[2]) {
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

SIMD_INLINE vu8 vu8_shuffle(vu8 v, vu8 index) { return SIMD_X86(shuffle_epi8)(v, index); }

SIMD_INLINE vu8 vu8_from_paired_order(vi32 a, vi32 b, vi32 c, vi32 d) {
  return SIMD_X86(packus_epi16)(SIMD_X86(packs_epi32)(a, b), SIMD_X86(packs_epi32)(c, d));
}

// Packing deals the parts of its four vectors out in turn.
SIMD_INLINE vu8 vu8_from_i32(vi32 a, vi32 b, vi32 c, vi32 d) {
  return simd_order_packed(vu8_from_paired_order(a, b, c, d));
}

SIMD_INLINE vu8 vi8_splat(int8_t x) { return SIMD_X86(set1_epi8)(x); }
SIMD_INLINE vu8 vi8_min(vu8 a, vu8 b) { return SIMD_X86(min_epi8)(a, b); }
SIMD_INLINE vu8 vi8_max(vu8 a, vu8 b) { return SIMD_X86(max_epi8)(a, b); }
SIMD_INLINE vi32 vi8_quarter(vu8 v, int index) {
  int8_t bytes[4 * SIMD_LANES];
  vu8_store((uint8_t*)bytes, v);
  return vi32_load_i8(bytes + index * SIMD_LANES);
}
SIMD_INLINE vu8 vi8_from_i32(vi32 a, vi32 b, vi32 c, vi32 d) {
  return simd_order_packed(
      SIMD_X86(packs_epi16)(SIMD_X86(packs_epi32)(a, b), SIMD_X86(packs_epi32)(c, d)));
}

SIMD_INLINE bool simd_has_lowest_half(vi32 v) {
#if SIMD_LANES == 16
  return _mm512_cmpeq_epi16_mask(v, _mm512_set1_epi16(INT16_MIN)) != 0;
#else
  return SIMD_X86(movemask_epi8)(SIMD_X86(cmpeq_epi16)(v, SIMD_X86(set1_epi16)(INT16_MIN))) != 0;
#endif
}

// NaN and overflow convert to the lowest integer. They are rare, so only then is more care taken.
SIMD_INLINE vu8 vi8_from_f32(vf32 a, vf32 b, vf32 c, vf32 d, int8_t offset) {
  vi32 low = SIMD_X86(packs_epi32)(vf32_round_to_i32(a), vf32_round_to_i32(b));
  vi32 high = SIMD_X86(packs_epi32)(vf32_round_to_i32(c), vf32_round_to_i32(d));
  if (__builtin_expect(simd_has_lowest_half(SIMD_X86(min_epi16)(low, high)), 0)) {
    low = SIMD_X86(packs_epi32)(vf32_saturate_to_i16(a, true), vf32_saturate_to_i16(b, true));
    high = SIMD_X86(packs_epi32)(vf32_saturate_to_i16(c, true), vf32_saturate_to_i16(d, true));
  }
  const vi32 offsets = SIMD_X86(set1_epi16)(offset);
  return simd_order_packed(SIMD_X86(packs_epi16)(SIMD_X86(adds_epi16)(low, offsets),
                                                 SIMD_X86(adds_epi16)(high, offsets)));
}

// Each half of the table is 8 parts, and each part is kept as its XOR with the one before. A
// shuffle gives 0 for a negative index, so the parts up to an index's own XOR to its entry.
typedef struct {
  vu8 parts[16];
} vu8_table;

SIMD_INLINE vu8_table vu8_load_table(const uint8_t* p) {
  vu8_table table;
  for (size_t i = 0; i < 16; i++) {
    const vu8 before = i % 8 == 0 ? vu8_zero() : vu8_splat_part(p + 16 * (i - 1));
    table.parts[i] = vi32_xor(vu8_splat_part(p + 16 * i), before);
  }
  return table;
}

SIMD_INLINE vu8 vu8_look_up(const vu8_table* table, vu8 index) {
  vu8 rest = vi32_and(index, vi8_splat(127));
  vu8 low = vu8_zero(), high = vu8_zero();
#pragma GCC unroll 8
  for (int i = 0; i < 8; i++) {
    low = vi32_pin(vi32_xor(low, vu8_shuffle(table->parts[i], rest)));
    high = vi32_pin(vi32_xor(high, vu8_shuffle(table->parts[8 + i], rest)));
    rest = vi32_pin(SIMD_X86(sub_epi8)(rest, vi8_splat(16)));
  }
  return vi32_xor(high, vi32_and(vi32_xor(low, high), vu8_shuffle(vi8_splat(-1), index)));
}

// NaN and large negative values convert to INT32_MIN, which then saturates to 0.
SIMD_INLINE vi32 simd_round_byte(vf32 a) { return vf32_round_to_i32(vf32_min(vf32_splat(255), a)); }
SIMD_INLINE vu8 vu8_from_f32(vf32 a, vf32 b, vf32 c, vf32 d) {
  return vu8_from_i32(simd_round_byte(a), simd_round_byte(b), simd_round_byte(c),
                      simd_round_byte(d));
}

SIMD_INLINE void vu8_pair(vu8 a, vu8 b, vi32 quad[4]) {
  vu8 halves[2];
  simd_zip_bytes(a, b, halves);
  simd_zip_bytes(halves[0], vi32_zero(), quad);
  simd_zip_bytes(halves[1], vi32_zero(), quad + 2);
}

SIMD_INLINE void vu8_zip_parts(vu8 a, vu8 b, vu8 pair[2]) { simd_zip_bytes(a, b, pair); }
SIMD_INLINE vu8 vu8_narrow_parts(vi32 a, vi32 b) { return SIMD_X86(packus_epi16)(a, b); }
SIMD_INLINE vi32 vi16_dot_byte_pairs(vu8 a, vi32 b) { return SIMD_X86(maddubs_epi16)(a, b); }

SIMD_INLINE bool vi32_any_above(vi32 a, vi32 b) {
#if SIMD_LANES == 16
  return vi32_less(b, a) != 0;
#else
  return SIMD_X86(movemask_epi8)(vi32_less(b, a)) != 0;
#endif
}

SIMD_INLINE vi32 vu8_even_pairs(vu8 v) { return vi32_and(v, vi32_splat(0x00FF00FF)); }
SIMD_INLINE vi32 vu8_odd_pairs(vu8 v) { return SIMD_X86(srli_epi16)(v, 8); }

// To GCC, vi32 has 64-bit lanes, and it would copy a sum from one type to the other in every turn.
typedef uint32_t vsum __attribute__((vector_size(sizeof(vi32))));

SIMD_INLINE vsum vsum_pin(vsum sum) {
  SIMD_PIN(sum);
  return sum;
}

SIMD_INLINE vi32 vi16_load_i8(const int8_t* p) {
#if SIMD_LANES == 16
  return _mm512_cvtepi8_epi16(_mm256_loadu_si256((const void*)p));
#else
  return SIMD_X86(cvtepi8_epi16)((__m128i)simd_load_bytes(p, 2 * SIMD_LANES));
#endif
}

#if SIMD_HAS_DOT_QUADS
SIMD_INLINE vsum vsum_dot_quads(vsum sum, vi32 a, vi32 b) {
#if SIMD_LANES == 16
  return (vsum)_mm512_dpbusd_epi32((vi32)sum, a, b);
#else
  return (vsum)_mm256_dpbusd_avx_epi32((vi32)sum, a, b);
#endif
}
#endif

SIMD_INLINE vsum vsum_dot_pairs(vsum sum, vi32 a, vi32 b) {
#if SIMD_HAS_FUSED_DOT_PAIRS
  return (vsum)SIMD_X86(dpwssd_epi32)((vi32)sum, a, b);
#else
  return sum + (vsum)SIMD_X86(madd_epi16)(a, b);
#endif
}

#endif
