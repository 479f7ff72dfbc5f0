// Sums over blocks on NEON. scalar-blocks.h defines each name.
#ifndef QUERN_SIMD_ARM_NEON_BLOCKS_H
#define QUERN_SIMD_ARM_NEON_BLOCKS_H

#include "src/simd/arm/neon-bytes.h"

#define SIMD_WEIGHT_OFFSET 0

SIMD_INLINE vi32 simd_load_words(const void* p) { return (vi32)vld1q_u8(p); }

static inline uint32_t simd_dot_seed(int32_t first, int32_t last) {
  return (uint32_t)(first + last);
}

#if SIMD_HAS_DOT_QUADS
#define vi32_dot_bytes(sum, weights, inputs, index) \
  vsum_dot_quads_lane(sum, simd_load_words(inputs), index, weights)

typedef vi32 vdot;
SIMD_INLINE vdot vdot_start(uint32_t seed) { return vi32_splat(seed); }
#define vdot_add(dot, weights, inputs, index) vi32_dot_bytes(dot, weights, inputs, index)
SIMD_INLINE vi32 vdot_total(vdot dot) { return dot; }

#else
SIMD_INLINE int8x16_t simd_splat_quad(const int8_t* inputs, int index) {
  uint32_t quad;
  __builtin_memcpy(&quad, inputs + 4 * index, sizeof quad);
  return (int8x16_t)vi32_splat(quad);
}

SIMD_INLINE vi32 vi32_dot_bytes(vi32 sum, vi32 weights, const int8_t* inputs, int index) {
  const int8x16_t w = (int8x16_t)weights, x = simd_splat_quad(inputs, index);
  const int16x8_t pairs = vpaddq_s16(vmull_s8(vget_low_s8(w), vget_low_s8(x)), vmull_high_s8(w, x));
  return (vi32)vpadalq_s16((int32x4_t)sum, pairs);
}

// Each product has a 16-bit sum of its own: those of two lanes, and those of the other two.
typedef struct {
  int16x8_t low, high;
  uint32_t seed;
} vdot;
SIMD_INLINE vdot vdot_start(uint32_t seed) { return (vdot){vdupq_n_s16(0), vdupq_n_s16(0), seed}; }
SIMD_INLINE vdot vdot_add(vdot dot, vi32 weights, const int8_t* inputs, int index) {
  const int8x16_t w = (int8x16_t)weights, x = simd_splat_quad(inputs, index);
  dot.low = vmlal_s8(dot.low, vget_low_s8(w), vget_low_s8(x));
  dot.high = vmlal_high_s8(dot.high, w, x);
  return dot;
}
SIMD_INLINE vi32 vdot_total(vdot dot) {
  return vi32_add(vi32_splat(dot.seed),
                  (vi32)vpaddq_s32(vpaddlq_s16(dot.low), vpaddlq_s16(dot.high)));
}
#endif

SIMD_INLINE vi32 vdot_load_scales(const int8_t* p) { return vi32_load_i8(p); }
SIMD_INLINE vi32 vdot_scale(vi32 sum, vdot dot, vi32 scales) {
  return vmlaq_u32(sum, vdot_total(dot), scales);
}

#endif
