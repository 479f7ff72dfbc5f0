// Vectors of bytes, with one lane of four. This file defines the names for every ISA.
#ifndef QUERN_SIMD_SCALAR_BYTES_H
#define QUERN_SIMD_SCALAR_BYTES_H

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

// Wider ISAs see a vector as parts of 16 bytes, and also have:
//   vu8_splat_part(p)               every part comes from p
//   vu8_gather_parts(rows, at)      part i comes from rows[i] + at
//   vu8_scatter_parts(rows, at, v)  and goes there
//   vu8_shuffle(v, index)           picks bytes within each part; an index of 128 gives 0
//   vu8_transpose_words(quad)       within each part, word j of quad[i] trades with word i of
//   quad[j]

#endif
