// scalar-blocks.h on x86, at every width. Without VNNI, a vdot is two 16-bit sums in each lane.
#ifndef QUERN_SIMD_X86_SHARED_BLOCKS_H
#define QUERN_SIMD_X86_SHARED_BLOCKS_H

#include <string.h>

SIMD_INLINE vi32 simd_load_words(const void* p) { return vu8_load(p); }

SIMD_INLINE vi32 simd_splat_quad(const int8_t* inputs, int index) {
  float quad;
  memcpy(&quad, inputs + 4 * index, sizeof quad);
  return vf32_bits(vf32_splat(quad));
}

typedef vi32 vdot;
SIMD_INLINE vdot vdot_start(uint32_t seed) { return vi32_splat(seed); }

#if SIMD_HAS_DOT_QUADS
#define SIMD_WEIGHT_OFFSET 128
SIMD_INLINE vi32 vi32_dot_bytes(vi32 sum, vi32 weights, const int8_t* inputs, int index) {
  return vi32_pin((vi32)vsum_dot_quads((vsum)sum, weights, simd_splat_quad(inputs, index)));
}

static inline uint32_t simd_dot_seed(int32_t first, int32_t last) {
  return (uint32_t)(first + last);
}
SIMD_INLINE vdot vdot_add(vdot dot, vi32 weights, const int8_t* inputs, int index) {
  return vi32_dot_bytes(dot, weights, inputs, index);
}
SIMD_INLINE vi32 vdot_total(vdot dot) { return dot; }
SIMD_INLINE vi32 vdot_load_scales(const int8_t* p) { return vi32_load_i8(p); }
SIMD_INLINE vi32 vdot_scale(vi32 sum, vdot dot, vi32 scales) {
  return vi32_add(sum, vi32_mul(dot, scales));
}

#else
static inline uint32_t simd_dot_seed(int32_t first, int32_t last) {
  return (uint16_t)first | (uint32_t)last << 16;
}
// Pinned, or compilers would make all of a block's products before they add any.
SIMD_INLINE vdot vdot_add(vdot dot, vi32 weights, const int8_t* inputs, int index) {
  const vi32 products = SIMD_X86(maddubs_epi16)(weights, simd_splat_quad(inputs, index));
  return vi32_pin(SIMD_X86(add_epi16)(dot, products));
}
SIMD_INLINE vi32 vdot_total(vdot dot) { return SIMD_X86(madd_epi16)(dot, vi32_splat(0x10001)); }
SIMD_INLINE vi32 vdot_load_scales(const int8_t* p) {
  static const uint8_t low_halves[16] = {0, 1, 0, 1, 4, 5, 4, 5, 8, 9, 8, 9, 12, 13, 12, 13};
  return vu8_shuffle(vi32_load_i8(p), vu8_splat_part(low_halves));
}
SIMD_INLINE vi32 vdot_scale(vi32 sum, vdot dot, vi32 scales) {
  return vi32_add(sum, SIMD_X86(madd_epi16)(dot, scales));
}

// The inputs take the weights' signs. The magnitude of −128 fits an unsigned byte, and two products
// of it do not saturate.
#define SIMD_WEIGHT_OFFSET 0
SIMD_INLINE vi32 vi32_dot_bytes(vi32 sum, vi32 weights, const int8_t* inputs, int index) {
  const vi32 x = simd_splat_quad(inputs, index);
#if SIMD_LANES == 16
  const vi32 flipped = _mm512_mask_sub_epi8(x, _mm512_movepi8_mask(weights), vi32_zero(), x);
#else
  const vi32 flipped = SIMD_X86(sign_epi8)(x, weights);
#endif
  const vi32 products = SIMD_X86(maddubs_epi16)(SIMD_X86(abs_epi8)(weights), flipped);
  return vi32_pin(vi32_add(sum, vdot_total(products)));
}
#endif

#endif
