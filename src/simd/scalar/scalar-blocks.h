// Short sums of products of bytes, for weights that are quantised in blocks. This file defines the
// names for every ISA.
//
// Each lane of `weights` is a quad of bytes. Every lane meets the same four inputs: quad `index` of
// the four at `inputs`, where `index` is a literal. No input is −128.
#ifndef QUERN_SIMD_SCALAR_SCALAR_BLOCKS_H
#define QUERN_SIMD_SCALAR_SCALAR_BLOCKS_H

// What an 8-bit weight is stored plus: 0, or 128 where the instruction takes unsigned bytes.
#define SIMD_WEIGHT_OFFSET 0

// sum + the products, for any 8-bit weights.
SIMD_INLINE vi32 vi32_dot_bytes(vi32 sum, vi32 weights, const int8_t* inputs, int index) {
  const int8_t* x = inputs + 4 * index;
  return sum + (vi32)((int8_t)weights * x[0] + (int8_t)(weights >> 8) * x[1] +
                      (int8_t)(weights >> 16) * x[2] + (int8_t)(weights >> 24) * x[3]);
}

// A running sum for smaller weights, which an ISA may keep in 16-bit parts. From a seed of 0 it
// takes 8 quads of weights from 0 to 15, or 2 of weights from 0 to 63. It takes 4 of the latter if
// the seed makes each count as 32 less.
typedef vi32 vdot;

// A first value for every lane. One part of it goes with the first two products of each quad, and
// the other with the last two.
static inline uint32_t simd_dot_seed(int32_t first, int32_t last) {
  return (uint32_t)(first + last);
}
SIMD_INLINE vdot vdot_start(uint32_t seed) { return seed; }
SIMD_INLINE vdot vdot_add(vdot dot, vi32 weights, const int8_t* inputs, int index) {
  return vi32_dot_bytes(dot, weights, inputs, index);
}
SIMD_INLINE vi32 vdot_total(vdot dot) { return dot; }

// A signed byte for each lane, in the form that the next function takes.
SIMD_INLINE vi32 vdot_load_scales(const int8_t* p) { return vi32_load_i8(p); }
// sum + the total times the scale.
SIMD_INLINE vi32 vdot_scale(vi32 sum, vdot dot, vi32 scales) { return sum + dot * scales; }

// A vector of words at any address.
SIMD_INLINE vi32 simd_load_words(const void* p) {
  vi32 word;
  memcpy(&word, p, sizeof word);
  return word;
}

#endif
