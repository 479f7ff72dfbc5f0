#include "src/ukernels/matmul/blocks/from-floats.h"

#include <float.h>

#include "src/simd/gen/scalar.h"

// Loops of this constant length are the ones that compilers turn into the baseline's vectors.
enum { chunk = 16 };

bool quern_all_below(size_t count, const float* weights, float limit) {
  int failures = 0;
  for (; count >= chunk; count -= chunk, weights += chunk) {
    for (size_t i = 0; i < chunk; i++) {
      failures |= !(fabsf(weights[i]) < limit);
    }
  }
  for (size_t i = 0; i < count; i++) {
    failures |= !(fabsf(weights[i]) < limit);
  }
  return failures == 0;
}

static float largest_magnitude(size_t count, const float* weights) {
  float lanes[chunk] = {0};
  for (; count >= chunk; count -= chunk, weights += chunk) {
    for (size_t i = 0; i < chunk; i++) {
      lanes[i] = vf32_max(lanes[i], fabsf(weights[i]));
    }
  }
  float largest = 0;
  for (size_t i = 0; i < chunk; i++) {
    largest = vf32_max(largest, vf32_max(lanes[i], i < count ? fabsf(weights[i]) : 0));
  }
  return largest;
}

// The sum rounds to nearest-even, and leaves the integer in its low bits.
static int8_t round_to_int8(float x) { return (int8_t)vf32_bits(x + 0x1.8p23f); }

float quern_make_int8_row(size_t depth, const float* restrict weights, int8_t* restrict row) {
  const float scale = vf32_max(largest_magnitude(depth, weights) / 127, FLT_MIN);
  for (; depth >= chunk; depth -= chunk, weights += chunk, row += chunk) {
    for (size_t i = 0; i < chunk; i++) {
      row[i] = round_to_int8(weights[i] / scale);
    }
  }
  for (size_t i = 0; i < depth; i++) {
    row[i] = round_to_int8(weights[i] / scale);
  }
  return scale;
}

// Stores the scale, and gives what GGUF multiplies the weights by: the inverse of it in f32.
static float store_scale(float scale, uint8_t* block) {
  uint16_t half;
  vf32_store_f16(&half, scale);
  memcpy(block, &half, sizeof half);
  return scale != 0 ? 1 / scale : 0;
}

// Where the inverse overflows, the stored scale is 0 and GGUF leaves the bytes open. They are 0.
void quern_make_q8_0_block(const float* weights, uint8_t* block) {
  const float inverse = store_scale(largest_magnitude(32, weights) / 127, block);
  for (size_t i = 0; i < 32; i++) {
    const float x = isinf(inverse) ? 0 : weights[i] * inverse;
    // Ties go away from zero.
    block[2 + i] = (uint8_t)((int)(2 * x) - (int)x);
  }
}

static int to_nibble(float x) { return x < 15 ? (int)x : 15; }

// The first weight of the largest magnitude becomes −8, whatever its sign.
void quern_make_q4_0_block(const float* weights, uint8_t* block) {
  const float largest = largest_magnitude(32, weights);
  size_t peak = 0;
  while (peak < 31 && fabsf(weights[peak]) != largest) {
    peak++;
  }
  const float inverse = store_scale(weights[peak] / -8, block);
  for (size_t i = 0; i < 16; i++) {
    block[2 + i] = isinf(inverse) ? 0
                                  : (uint8_t)(to_nibble(weights[i] * inverse + 8.5f) |
                                              to_nibble(weights[16 + i] * inverse + 8.5f) << 4);
  }
}
