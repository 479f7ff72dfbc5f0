// Vectors of bytes on WebAssembly. scalar-bytes.h defines each name.
#ifndef QUERN_SIMD_WASM_WASMSIMD_BYTES_H
#define QUERN_SIMD_WASM_WASMSIMD_BYTES_H

#include "src/simd/saturate.h"

typedef vi32 vu8;

SIMD_INLINE vu8 vu8_load(const uint8_t* p) { return wasm_v128_load(p); }
SIMD_INLINE void vu8_store(uint8_t* p, vu8 v) { wasm_v128_store(p, v); }
SIMD_INLINE vu8 vu8_load_n(const uint8_t* p, size_t n) { return (vu8)simd_load_bytes(p, n); }
SIMD_INLINE void vu8_store_n(uint8_t* p, vu8 v, size_t n) { simd_store_bytes(p, (simd_bytes)v, n); }
SIMD_INLINE vu8 vu8_splat_part(const uint8_t* p) { return simd_hoisted(vu8_load(p)); }
SIMD_INLINE vu8 vu8_gather_parts(const uint8_t* const* rows, size_t at) {
  return vu8_load(*rows + at);
}
SIMD_INLINE void vu8_scatter_parts(uint8_t* const* rows, size_t at, vu8 v) {
  vu8_store(*rows + at, v);
}

#include "src/simd/strided-parts.h"
#include "src/simd/wasm/wasmsimd-narrow-lanes.h"

SIMD_INLINE vu8 vu8_zero(void) { return vi32_zero(); }
SIMD_INLINE vu8 vu8_or(vu8 a, vu8 b) { return a | b; }
SIMD_INLINE vi32 vu8_words(vu8 v) { return v; }
SIMD_INLINE vu8 vi8_splat(int8_t x) { return simd_hoisted(wasm_i8x16_splat(x)); }
SIMD_INLINE vu8 vi8_min(vu8 a, vu8 b) { return wasm_i8x16_min(a, b); }
SIMD_INLINE vu8 vi8_max(vu8 a, vu8 b) { return wasm_i8x16_max(a, b); }

SIMD_INLINE vi32 vu8_quarter(vu8 v, int index) {
  const vi32 half = index < 2 ? wasm_u16x8_extend_low_u8x16(v) : wasm_u16x8_extend_high_u8x16(v);
  return index % 2 == 0 ? wasm_u32x4_extend_low_u16x8(half) : wasm_u32x4_extend_high_u16x8(half);
}
SIMD_INLINE vi32 vi8_quarter(vu8 v, int index) {
  const vi32 half = index < 2 ? wasm_i16x8_extend_low_i8x16(v) : wasm_i16x8_extend_high_i8x16(v);
  return index % 2 == 0 ? wasm_i32x4_extend_low_i16x8(half) : wasm_i32x4_extend_high_i16x8(half);
}

SIMD_INLINE vu8 vu8_narrow_parts(vi32 a, vi32 b) { return wasm_u8x16_narrow_i16x8(a, b); }
SIMD_INLINE vu8 vu8_from_i32(vi32 a, vi32 b, vi32 c, vi32 d) {
  return vu8_narrow_parts(vi16_narrow_parts(a, b), vi16_narrow_parts(c, d));
}
SIMD_INLINE vu8 vi8_from_i32(vi32 a, vi32 b, vi32 c, vi32 d) {
  return vi8_narrow(vi16_narrow_parts(a, b), vi16_narrow_parts(c, d));
}

// Adding 1.5·2^23 leaves a rounded integer in the last bits, which on x86 takes far fewer
// instructions than a conversion. Of larger values, the bits still have the right order.
SIMD_INLINE vi32 simd_round_short(vf32 a, int offset) {
  const vf32 shift = vf32_splat(0x1.8p23f);
  return vi32_sub(vf32_bits(a + shift), vi32_sub(vf32_bits(shift), vi32_splat((uint32_t)offset)));
}
SIMD_INLINE vi32 simd_round_byte(vf32 a) { return simd_round_short(vf32_max(a, vf32_zero()), 0); }
SIMD_INLINE vu8 vu8_from_f32(vf32 a, vf32 b, vf32 c, vf32 d) {
  return vu8_from_i32(simd_round_byte(a), simd_round_byte(b), simd_round_byte(c),
                      simd_round_byte(d));
}
SIMD_INLINE vi32 simd_round_signed(vf32 a, int8_t offset) {
  return simd_round_short(vf32_zero_if(vf32_is_nan(a), vf32_max(a, vf32_splat(-256))), offset);
}
SIMD_INLINE vu8 vi8_from_f32(vf32 a, vf32 b, vf32 c, vf32 d, int8_t offset) {
  return vi8_from_i32(simd_round_signed(a, offset), simd_round_signed(b, offset),
                      simd_round_signed(c, offset), simd_round_signed(d, offset));
}

SIMD_INLINE vu8 vu8_shuffle(vu8 v, vu8 index) {
#if SIMD_HAS_RELAXED_LANES
  return wasm_i8x16_relaxed_swizzle(v, index);
#else
  return wasm_i8x16_swizzle(v, index);
#endif
}

SIMD_INLINE void vu8_transpose_words(vu8 quad[4]) {
  vf32 rows[4] = {(vf32)quad[0], (vf32)quad[1], (vf32)quad[2], (vf32)quad[3]};
  vf32_transpose(rows);
  memcpy(quad, rows, sizeof rows);
}

typedef struct {
  vu8 parts[16];
} vu8_table;

SIMD_INLINE vu8_table vu8_load_table(const uint8_t* p) {
  vu8_table table;
  memcpy(&table, p, sizeof table);
  return table;
}

// An index beyond a part gives 0.
SIMD_INLINE vu8 vu8_look_up(const vu8_table* table, vu8 index) {
  vu8 found = vu8_zero();
#pragma GCC unroll 16
  for (int i = 0; i < 16; i++) {
    found |= wasm_i8x16_swizzle(table->parts[i], index);
    index = wasm_i8x16_sub(index, vi8_splat(16));
  }
  return found;
}

SIMD_INLINE void vu8_zip_parts(vu8 a, vu8 b, vu8 pair[2]) {
  pair[0] = simd_zip_low_bytes(a, b);
  pair[1] = wasm_i8x16_shuffle(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
}

// With one part, paired order is the natural one.
SIMD_INLINE void vu8_pair(vu8 a, vu8 b, vi32 quad[4]) {
  vu8 halves[2];
  vu8_zip_parts(a, b, halves);
  vu8_zip_parts(halves[0], vu8_zero(), quad);
  vu8_zip_parts(halves[1], vu8_zero(), quad + 2);
}
SIMD_INLINE vu8 vu8_from_paired_order(vi32 a, vi32 b, vi32 c, vi32 d) {
  return vu8_from_i32(a, b, c, d);
}
SIMD_INLINE void vi32_order_quad(const vi32 quad[4]) { (void)quad; }

SIMD_INLINE vi32 vu8_even_pairs(vu8 v) { return v & vi32_splat(0x00FF00FF); }
SIMD_INLINE vi32 vu8_odd_pairs(vu8 v) { return wasm_u16x8_shr(v, 8); }
SIMD_INLINE vi32 simd_signed_even_pairs(vu8 v) { return wasm_i16x8_shr(wasm_i16x8_shl(v, 8), 8); }
SIMD_INLINE vi32 simd_signed_odd_pairs(vu8 v) { return wasm_i16x8_shr(v, 8); }
SIMD_INLINE vi32 vi16_dot_byte_pairs(vu8 a, vi32 b) {
  return vi16_saturating_add(wasm_i16x8_mul(vu8_even_pairs(a), simd_signed_even_pairs(b)),
                             wasm_i16x8_mul(vu8_odd_pairs(a), simd_signed_odd_pairs(b)));
}

SIMD_INLINE bool vi32_any_above(vi32 a, vi32 b) { return wasm_v128_any_true(vi32_less(b, a)); }
SIMD_INLINE vi32 vi16_load_i8(const int8_t* p) { return wasm_i16x8_load8x8(p); }

typedef uint32_t vsum __attribute__((vector_size(16)));
SIMD_INLINE vsum vsum_pin(vsum sum) { return sum; }
SIMD_INLINE vsum vsum_dot_pairs(vsum sum, vi32 a, vi32 b) {
  return sum + (vsum)wasm_i32x4_dot_i16x8(a, b);
}

#endif
