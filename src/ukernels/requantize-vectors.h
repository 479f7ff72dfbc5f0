// Turns vectors of int32 sums into int8 values, each in its lane, by the constants of requantize.h.
// Include it after a vocabulary.
#ifndef QUERN_UKERNELS_REQUANTIZE_VECTORS_H
#define QUERN_UKERNELS_REQUANTIZE_VECTORS_H

#include "src/ukernels/requantize.h"

struct int8_bounds {
  // Less the zero point.
  vf32 min, max;
  vi32 zero_point;
};

SIMD_INLINE struct int8_bounds load_int8_bounds(const struct quern_epilogue* epilogue) {
  return (struct int8_bounds){vf32_splat(epilogue->min), vf32_splat(epilogue->max),
                              vi32_splat((uint32_t)epilogue->zero_point)};
}

// The bounds are whole, so clamping before rounding gives the same, and keeps the value in range.
SIMD_INLINE vi32 round_into_bounds(vf32 value, struct int8_bounds bounds) {
  return vi32_add(vf32_round_to_i32(vf32_clamp(value, bounds.min, bounds.max)), bounds.zero_point);
}

SIMD_INLINE vi32 requantize_float(vi32 sum, vi32 multiplier, struct int8_bounds bounds) {
  return round_into_bounds(vf32_mul(vf32_from_i32(sum), vf32_from_bits(multiplier)), bounds);
}

// By the lowest five bits of `right`, which are not 0. Ties go away from zero: it rounds all but
// the last bit of the shift down, and then that one up.
SIMD_INLINE vi32 shift_to_nearest(vi32 value, vi32 right) {
  const vi32 one = vi32_splat(1);
  const vi32 lowered = vi32_add(value, vi32_sar(value, 31));
  const vi32 doubled = vi32_sar_each(lowered, vi32_and(vi32_sub(right, one), vi32_splat(31)));
  return vi32_sar(vi32_add(doubled, one), 1);
}

SIMD_INLINE vi32 requantize_fixed(vi32 sum, vi32 multiplier, vi32 shifts,
                                  struct int8_bounds bounds) {
  const vi32 one = vi32_splat(1);
  const vi32 factor = vi32_shr(shifts, 8), right = vi32_and(shifts, vi32_splat(31));
  // A sum that the left shift could overflow saturates the output anyway.
  const vi32 small = vi32_min(vi32_max(sum, vi32_splat(-(1U << 20))), vi32_splat(1U << 20));
  const vi32 shifted = vi32_select(vi32_equal(factor, one), sum, vi32_mul(small, factor));
  const vi32 high = vi32_mul_q31(shifted, multiplier);
  const vi32 rounded = shift_to_nearest(high, right);
  const vi32 result = vi32_select(vi32_equal(right, vi32_zero()), high, rounded);
  return round_into_bounds(vf32_from_i32(result), bounds);
}

#endif
