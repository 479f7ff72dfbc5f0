// Vectors of bytes, with one lane of four. This file defines the names for every ISA.
#ifndef QUERN_SIMD_SCALAR_SCALAR_BYTES_H
#define QUERN_SIMD_SCALAR_SCALAR_BYTES_H

#include "src/simd/saturate.h"

// 4·SIMD_LANES bytes.
typedef struct {
  uint8_t bytes[4];
} vu8;

// The _n forms touch only the first n bytes, and load zero into the others.
SIMD_INLINE vu8 vu8_load_n(const uint8_t* p, size_t n) {
  vu8 v = {{0}};
  for (size_t i = 0; i < n; i++) {
    v.bytes[i] = p[i];
  }
  return v;
}
SIMD_INLINE void vu8_store_n(uint8_t* p, vu8 v, size_t n) {
  for (size_t i = 0; i < n; i++) {
    p[i] = v.bytes[i];
  }
}
SIMD_INLINE vu8 vu8_load(const uint8_t* p) { return (vu8){{p[0], p[1], p[2], p[3]}}; }
SIMD_INLINE void vu8_store(uint8_t* p, vu8 v) { memcpy(p, v.bytes, sizeof v.bytes); }

// The index-th quarter of the bytes, each in a lane.
SIMD_INLINE vi32 vu8_quarter(vu8 v, int index) { return v.bytes[index]; }

// Saturates signed lanes.
SIMD_INLINE uint8_t simd_saturate_byte(vi32 a) { return (uint8_t)vi32_min(vi32_max(a, 0), 255); }
SIMD_INLINE vu8 vu8_from_i32(vi32 a, vi32 b, vi32 c, vi32 d) {
  return (vu8){
      {simd_saturate_byte(a), simd_saturate_byte(b), simd_saturate_byte(c), simd_saturate_byte(d)}};
}

// Rounds to nearest-even and saturates. NaN gives 0.
SIMD_INLINE uint8_t simd_round_byte(vf32 a) { return (uint8_t)vf32_saturate_to_u8(a, true); }
SIMD_INLINE vu8 vu8_from_f32(vf32 a, vf32 b, vf32 c, vf32 d) {
  return (vu8){{simd_round_byte(a), simd_round_byte(b), simd_round_byte(c), simd_round_byte(d)}};
}

// The vi8 forms take the bytes as signed.
SIMD_INLINE vu8 vi8_splat(int8_t x) {
  return (vu8){{(uint8_t)x, (uint8_t)x, (uint8_t)x, (uint8_t)x}};
}
SIMD_INLINE vi32 vi8_quarter(vu8 v, int index) { return (vi32)(int32_t)(int8_t)v.bytes[index]; }
SIMD_INLINE vu8 vi8_min(vu8 a, vu8 b) {
  for (int i = 0; i < 4; i++) {
    a.bytes[i] = (uint8_t)vi32_min(vi8_quarter(a, i), vi8_quarter(b, i));
  }
  return a;
}
SIMD_INLINE vu8 vi8_max(vu8 a, vu8 b) {
  for (int i = 0; i < 4; i++) {
    a.bytes[i] = (uint8_t)vi32_max(vi8_quarter(a, i), vi8_quarter(b, i));
  }
  return a;
}
SIMD_INLINE uint8_t simd_saturate_signed(vi32 a) {
  return (uint8_t)vi32_min(vi32_max(a, (vi32)INT8_MIN), INT8_MAX);
}
SIMD_INLINE vu8 vi8_from_i32(vi32 a, vi32 b, vi32 c, vi32 d) {
  return (vu8){{simd_saturate_signed(a), simd_saturate_signed(b), simd_saturate_signed(c),
                simd_saturate_signed(d)}};
}
// Rounds to nearest-even, adds the offset and saturates. NaN counts as 0.
SIMD_INLINE vu8 vi8_from_f32(vf32 a, vf32 b, vf32 c, vf32 d, int8_t offset) {
  return vi8_from_i32(
      vf32_saturate_to_i16(a, true) + offset, vf32_saturate_to_i16(b, true) + offset,
      vf32_saturate_to_i16(c, true) + offset, vf32_saturate_to_i16(d, true) + offset);
}

// An ISA with one of these capabilities in targets.toml also has its names.
//
// byte_shuffles, which sees a vector as parts of 16 bytes:
//   vu8_zero(), vu8_or(a, b)
//   vu8_words(v)                     the same bytes as a vi32, the first one lowest
//   vu8_splat_part(p)                every part comes from p
//   vu8_gather_parts(rows, at)       part i comes from rows[i] + at
//   vu8_scatter_parts(rows, at, v)   and goes there
//   vu8_load_parts(p, stride)        the same at p + i·stride, from strided-parts.h
//   vu8_store_parts(p, stride, v)
//   vu8_shuffle(v, index)            picks bytes within each part; an index of 128 gives 0
//   vu8_transpose_words(quad)        within each part, word j of quad[i] trades with word i of
//                                    quad[j]
//   vu8_load_table(p)                256 bytes, in the type vu8_table
//   vu8_look_up(&table, index)       each byte picks one of them
// narrow_lanes, which sees a vi32 as signed bytes or 16-bit halves. Narrowing saturates, and n is 1
// to 2·SIMD_LANES:
//   vi16_load_i8_n(p, n)             n bytes, each widened to a half, and then zeros
//   vi8_load_zipped_n(p, q, n)       p[0], q[0], p[1], q[1] and so on, and then zeros
//   vi16_zip_parts(a, b, pair)       within each part of 16 bytes, pair = a0 b0 a1 b1 ...
//   vi16_narrow_parts(a, b)          each part has that part's lanes of a, and then those of b
//   vi8_narrow(a, b)                 all the halves of a, and then those of b
//   vi8_narrow_half(a)               those of a, and then anything
//   vi16_saturating_add(a, b)
//   vi8_store_half(p, v)             the first 2·SIMD_LANES bytes
//   vi8_store_halves(p, q, v)        and also the others, to q
// interleaved_memory, for 2 to 4 channels whose elements have 1, 2 or 4 bytes, both constants:
//   vu8_load_interleaved(p, channels, size, planes)   planes[c] gets a vector of channel c
//   vu8_store_interleaved(p, channels, size, planes)
// dot_pairs, where a pair is the two 16-bit halves of a lane:
//   vu8_even_pairs(v)                bytes 0 and 2 of each word
//   vu8_odd_pairs(v)                 bytes 1 and 3
//   vu8_zip_parts(a, b, pair)        within each part of 16 bytes, pair = a0 b0 a1 b1 ...
//   vu8_narrow_parts(a, b)           each part has that part's signed halves of a, and then those
//                                    of b, saturated
//   vi16_dot_byte_pairs(a, b)        a half sums the products of its two bytes, saturated. a's are
//                                    unsigned, and b's signed
//   vi32_any_above(a, b)             whether any signed lane of a is above b's
//   vu8_pair(a, b, quad)             each byte of a with the same one of b, in "paired order":
//                                    word j of part p of quad[i] has byte 16p + 4i + j
//   vu8_from_paired_order(a, b, c, d)  vu8_from_i32 of lanes in that order
//   vi32_order_quad(quad)            from that order to the natural one
//   vsum                             the type of a running sum: unsigned lanes, which take C's
//                                    operators and casts to and from vi32
//   vsum_dot_pairs(sum, a, b)        sum + a.low·b.low + a.high·b.high, with signed halves
//   vsum_pin(sum)                    keeps compilers from reordering a run of such additions
//   vi16_load_i8(p)                  2·SIMD_LANES bytes, each widened to a half
// These three also have vsum and vsum_pin, take the bytes of a vi32, and are exact:
// dot_byte_pairs:
//   vsum_dot_byte_pairs(sum, a, b)   lane i adds the products of signed bytes 2i and 2i + 1
//   vsum_dot_high_byte_pairs(sum, a, b)  the same of the second half of the bytes
// dot_quads:
//   vsum_dot_quads(sum, a, b)        a lane adds the products of its four bytes. b's are signed,
//   and
//                                    so are a's, unless the ISA has unsigned_quads
//   vsum_dot_quads_lane(sum, a, lane, b)  with lane_multiply: one lane of a stands for all
// dot_octs, on four lanes:
//   vsum_dot_octs(sum, a, b)         lane 2i + j adds the products of a's half i and b's half j
//   vi32_low_halves(a, b), vi32_high_halves(a, b)  that half of a, and then that of b
//   SIMD_KEEP(a, b, c)               holds three vectors in registers up to this point

#endif
