// Vectors of bytes on NEON. scalar-bytes.h defines each name.
#ifndef QUERN_SIMD_ARM_NEON_BYTES_H
#define QUERN_SIMD_ARM_NEON_BYTES_H

#include "src/simd/arm/neon-narrow-lanes.h"

typedef uint8x16_t vu8;

SIMD_INLINE vu8 vu8_load(const uint8_t* p) { return vld1q_u8(p); }
SIMD_INLINE void vu8_store(uint8_t* p, vu8 v) { vst1q_u8(p, v); }
SIMD_INLINE vu8 vu8_load_n(const uint8_t* p, size_t n) { return (vu8)simd_load_bytes(p, n); }
SIMD_INLINE void vu8_store_n(uint8_t* p, vu8 v, size_t n) { simd_store_bytes(p, (simd_bytes)v, n); }
SIMD_INLINE vu8 vu8_splat_part(const uint8_t* p) { return vld1q_u8(p); }
SIMD_INLINE vu8 vu8_gather_parts(const uint8_t* const* rows, size_t at) {
  return vld1q_u8(*rows + at);
}
SIMD_INLINE void vu8_scatter_parts(uint8_t* const* rows, size_t at, vu8 v) {
  vst1q_u8(*rows + at, v);
}

#include "src/simd/strided-parts.h"

SIMD_INLINE vu8 vu8_zero(void) { return vdupq_n_u8(0); }
SIMD_INLINE vu8 vu8_or(vu8 a, vu8 b) { return vorrq_u8(a, b); }
SIMD_INLINE vi32 vu8_words(vu8 v) { return vreinterpretq_u32_u8(v); }
SIMD_INLINE vu8 vu8_shuffle(vu8 v, vu8 index) { return vqtbl1q_u8(v, index); }

SIMD_INLINE void vu8_transpose_words(vu8 quad[4]) {
  vf32 words[4] = {(vf32)quad[0], (vf32)quad[1], (vf32)quad[2], (vf32)quad[3]};
  vf32_transpose(words);
#pragma GCC unroll 4
  for (int i = 0; i < 4; i++) {
    quad[i] = (vu8)words[i];
  }
}

SIMD_INLINE vi32 vu8_quarter(vu8 v, int index) {
  const uint16x8_t half = index < 2 ? vmovl_u8(vget_low_u8(v)) : vmovl_high_u8(v);
  return index % 2 == 0 ? vmovl_u16(vget_low_u16(half)) : vmovl_high_u16(half);
}

SIMD_INLINE vu8 vu8_from_i32(vi32 a, vi32 b, vi32 c, vi32 d) {
  const uint16x8_t low = vqmovun_high_s32(vqmovun_s32(simd_signed(a)), simd_signed(b));
  const uint16x8_t high = vqmovun_high_s32(vqmovun_s32(simd_signed(c)), simd_signed(d));
  return vqmovn_high_u16(vqmovn_u16(low), high);
}

SIMD_INLINE vu8 vi8_splat(int8_t x) { return (vu8)vdupq_n_s8(x); }
SIMD_INLINE vu8 vi8_min(vu8 a, vu8 b) { return (vu8)vminq_s8((int8x16_t)a, (int8x16_t)b); }
SIMD_INLINE vu8 vi8_max(vu8 a, vu8 b) { return (vu8)vmaxq_s8((int8x16_t)a, (int8x16_t)b); }
SIMD_INLINE vi32 vi8_quarter(vu8 v, int index) {
  const int8x16_t bytes = (int8x16_t)v;
  const int16x8_t half = index < 2 ? vmovl_s8(vget_low_s8(bytes)) : vmovl_high_s8(bytes);
  return simd_unsigned(index % 2 == 0 ? vmovl_s16(vget_low_s16(half)) : vmovl_high_s16(half));
}
SIMD_INLINE vu8 vi8_from_i32(vi32 a, vi32 b, vi32 c, vi32 d) {
  const int16x8_t low = vqmovn_high_s32(vqmovn_s32(simd_signed(a)), simd_signed(b));
  const int16x8_t high = vqmovn_high_s32(vqmovn_s32(simd_signed(c)), simd_signed(d));
  return (vu8)vqmovn_high_s16(vqmovn_s16(low), high);
}
SIMD_INLINE vu8 vi8_from_f32(vf32 a, vf32 b, vf32 c, vf32 d, int8_t offset) {
  const int16x8_t low = vqmovn_high_s32(vqmovn_s32(vcvtnq_s32_f32(a)), vcvtnq_s32_f32(b));
  const int16x8_t high = vqmovn_high_s32(vqmovn_s32(vcvtnq_s32_f32(c)), vcvtnq_s32_f32(d));
  const int16x8_t offsets = vdupq_n_s16(offset);
  return (vu8)vqmovn_high_s16(vqmovn_s16(vqaddq_s16(low, offsets)), vqaddq_s16(high, offsets));
}

typedef struct {
  uint8x16x4_t quarters[4];
} vu8_table;

SIMD_INLINE vu8_table vu8_load_table(const uint8_t* p) {
  return (vu8_table){
      {vld1q_u8_x4(p), vld1q_u8_x4(p + 64), vld1q_u8_x4(p + 128), vld1q_u8_x4(p + 192)}};
}

// An index beyond a quarter leaves its byte as it was.
SIMD_INLINE vu8 vu8_look_up(const vu8_table* table, vu8 index) {
  vu8 found = vqtbl4q_u8(table->quarters[0], index);
  found = vqtbx4q_u8(found, table->quarters[1], vsubq_u8(index, vdupq_n_u8(64)));
  found = vqtbx4q_u8(found, table->quarters[2], vsubq_u8(index, vdupq_n_u8(128)));
  return vqtbx4q_u8(found, table->quarters[3], vsubq_u8(index, vdupq_n_u8(192)));
}

// NEON's conversion saturates, and gives 0 for NaN.
SIMD_INLINE vu8 vu8_from_f32(vf32 a, vf32 b, vf32 c, vf32 d) {
  return vu8_from_i32(vf32_round_to_i32(a), vf32_round_to_i32(b), vf32_round_to_i32(c),
                      vf32_round_to_i32(d));
}

// Runs move(channels, bits, lanes), since each shape of element has its own intrinsic and type.
#define SIMD_BY_SIZE(move, channels) \
  if (size == 1) {                   \
    move(channels, 8, 16)            \
  } else if (size == 2) {            \
    move(channels, 16, 8)            \
  } else {                           \
    move(channels, 32, 4)            \
  }
#define SIMD_BY_SHAPE(move)   \
  if (channels == 2) {        \
    SIMD_BY_SIZE(move, 2)     \
  } else if (channels == 3) { \
    SIMD_BY_SIZE(move, 3)     \
  } else {                    \
    SIMD_BY_SIZE(move, 4)     \
  }
#define SIMD_LOAD_GROUP(channels, bits, lanes)                                                  \
  const uint##bits##x##lanes##x##channels##_t group = vld##channels##q_u##bits((const void*)p); \
  _Pragma("GCC unroll 4") for (int c = 0; c < (channels); c++) { planes[c] = (vu8)group.val[c]; }
#define SIMD_STORE_GROUP(channels, bits, lanes)                  \
  uint##bits##x##lanes##x##channels##_t group;                   \
  _Pragma("GCC unroll 4") for (int c = 0; c < (channels); c++) { \
    group.val[c] = (uint##bits##x##lanes##_t)planes[c];          \
  }                                                              \
  vst##channels##q_u##bits((void*)p, group);

SIMD_INLINE void vu8_load_interleaved(const uint8_t* p, int channels, int size,
                                      vu8* planes){SIMD_BY_SHAPE(SIMD_LOAD_GROUP)} SIMD_INLINE
    void vu8_store_interleaved(uint8_t* p, int channels, int size, const vu8* planes) {
  SIMD_BY_SHAPE(SIMD_STORE_GROUP)
}

typedef vi32 vsum;

SIMD_INLINE vsum vsum_pin(vsum sum) {
  __asm__ volatile("" : "+w"(sum));
  return sum;
}

SIMD_INLINE vsum vsum_dot_byte_pairs(vsum sum, vi32 a, vi32 b) {
  const int16x8_t products = vmull_s8(vget_low_s8((int8x16_t)a), vget_low_s8((int8x16_t)b));
  return simd_unsigned(vpadalq_s16(simd_signed(sum), products));
}

SIMD_INLINE vsum vsum_dot_high_byte_pairs(vsum sum, vi32 a, vi32 b) {
  return simd_unsigned(vpadalq_s16(simd_signed(sum), vmull_high_s8((int8x16_t)a, (int8x16_t)b)));
}

#if SIMD_HAS_DOT_QUADS
SIMD_INLINE vsum vsum_dot_quads(vsum sum, vi32 a, vi32 b) {
  return simd_unsigned(vdotq_s32(simd_signed(sum), (int8x16_t)a, (int8x16_t)b));
}
#define vsum_dot_quads_lane(sum, a, lane, b) \
  simd_unsigned(vdotq_laneq_s32(simd_signed(sum), (int8x16_t)(b), (int8x16_t)(a), lane))
#endif

#if SIMD_HAS_DOT_OCTS
#define SIMD_KEEP(a, b, c) __asm__ volatile("" : : "w"(a), "w"(b), "w"(c))
SIMD_INLINE vsum vsum_dot_octs(vsum sum, vi32 a, vi32 b) {
  return simd_unsigned(vmmlaq_s32(simd_signed(sum), (int8x16_t)a, (int8x16_t)b));
}
SIMD_INLINE vi32 vi32_low_halves(vi32 a, vi32 b) {
  return (vi32)vzip1q_u64((uint64x2_t)a, (uint64x2_t)b);
}
SIMD_INLINE vi32 vi32_high_halves(vi32 a, vi32 b) {
  return (vi32)vzip2q_u64((uint64x2_t)a, (uint64x2_t)b);
}
#endif

#endif
