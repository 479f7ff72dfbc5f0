#include "src/ukernels/matmul/blocks/from-floats.h"

#include <float.h>

#include "src/simd/gen/scalar.h"

bool quern_all_below(size_t count, const float* weights, float limit) {
  size_t i = 0;
  while (i < count && fabsf(weights[i]) < limit) {
    i++;
  }
  return i == count;
}

static float largest_magnitude(size_t count, const float* weights) {
  float largest = 0;
  for (size_t i = 0; i < count; i++) {
    largest = vf32_max(largest, fabsf(weights[i]));
  }
  return largest;
}

float quern_make_int8_row(size_t depth, const float* weights, int8_t* row) {
  const float scale = vf32_max(largest_magnitude(depth, weights) / 127, FLT_MIN);
  for (size_t i = 0; i < depth; i++) {
    row[i] = (int8_t)vf32_round_to_i32(weights[i] / scale);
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
