/* The int8 arithmetic that layers share. A stored value q means scale·(q − zero_point).
 *
 * A layer with weights computes, exactly and on every ISA,
 *
 *   sum    = bias + Σ (input − input zero point)·weight
 *   output = clamp(round(sum) + output zero point, output_min, output_max)
 *
 * for every int8 value, −128 included. Weights have a scale for each output channel, and no zero
 * point. The sum is an int32. Only a bias can make it overflow, and it then wraps. */
#ifndef QUERN_INT8_H
#define QUERN_INT8_H

#include "quern/base.h"

/* The most products in one sum: with more, an int32 could overflow. Beyond it, create gives
 * quern_status_size_overflow. */
#define QUERN_MAX_INT8_DEPTH 65536

/* In a sum of two tensors or a mean, the most that an input's scale may be over the output's.
 * Beyond it, create gives quern_status_invalid_scale. */
#define QUERN_MAX_INT8_SCALE_RATIO 16384

QUERN_BEGIN_DECLARATIONS

/* A scale is positive and finite, and a zero point is −128 to 127. Anything else gives
 * quern_status_invalid_scale. */
struct quern_quantization {
  float scale;
  int32_t zero_point;
};

/* A stored value means itself. */
static inline struct quern_quantization quern_default_quantization(void) {
  const struct quern_quantization quantization = {1, 0};
  return quantization;
}

/* How a sum is scaled by M = input scale·weight scale / output scale, and rounded. The two differ
 * by 1 at most, near ties. */
enum quern_int8_rounding {
  /* XNNPACK's and ONNX Runtime's bits: f32(sum)·M, with each step in f32, and ties to even. An M
   * that overflows f32 gives quern_status_invalid_scale. */
  quern_int8_rounding_float = 0,
  /* TFLM's bits. M, in f64, is q·2^(e − 31) for a rounded q of 31 bits. The product with q is
   * rounded, ties upward, and its shift by e is rounded again, ties away from zero. */
  quern_int8_rounding_fixed = 1
};

QUERN_END_DECLARATIONS

#endif
