/* The sum or the product of two int8 tensors, each with its own quantisation. With A = a − a's zero
 * point, B likewise, and the scales sa, sb and sy,
 *
 *   output = clamp(R + output zero point, output_min, output_max)
 *
 * R is within 1 of the exact result, and the same on every ISA. fixed(x, M) is x·M under
 * quern_int8_rounding_fixed, with M computed in f64.
 *
 * Add, float: XNNPACK's bits, which come from integers. The ratios sa/sy and sb/sy are f32, and n
 *   brings the larger into [2^20, 2^21). R = (A·round(2^n·sa/sy) + B·round(2^n·sb/sy))/2^n, with
 *   ties upward. XNNPACK takes only ratios in [2^−10, 2^8). For others, this is the same as fixed.
 * Add, fixed: TFLM's bits. With t = 2·max(sa, sb),
 *   R = fixed(fixed(2^20·A, sa/t) + fixed(2^20·B, sb/t), t/(2^20·sy)).
 * Multiply, float: XNNPACK's bits. R = f32(A·B)·((sa·sb)/sy), in f32, with ties to even.
 * Multiply, fixed: TFLM's bits. R = fixed(A·B, sa·sb/sy). */
#ifndef QUERN_INT8_BINARY_H
#define QUERN_INT8_BINARY_H

#include <string.h>

#include "quern/binary.h"
#include "quern/int8.h"
#include "quern/threads.h"

QUERN_BEGIN_DECLARATIONS

struct quern_int8_binary_options {
  size_t struct_size;
  /* Add, the default, or multiply. */
  enum quern_binary_operation operation;
  /* No default. A sum's are limited by QUERN_MAX_INT8_SCALE_RATIO. */
  struct quern_quantization a;
  struct quern_quantization b;
  struct quern_quantization output;
  /* Stored values. Default −128 and 127. */
  int32_t output_min;
  int32_t output_max;
  /* Default float. */
  enum quern_int8_rounding rounding;
};

static inline struct quern_int8_binary_options quern_default_int8_binary_options(void) {
  struct quern_int8_binary_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  options.output_min = INT8_MIN;
  options.output_max = INT8_MAX;
  return options;
}

struct quern_int8_binary;

QUERN_API enum quern_status quern_create_int8_binary(
    const struct quern_int8_binary_options* options, struct quern_int8_binary** op);

/* The shapes, the strides and working in place are as in quern_run_binary(). */
QUERN_API enum quern_status quern_run_int8_binary(const struct quern_int8_binary* op, size_t rank,
                                                  const size_t* a_shape, const size_t* b_shape,
                                                  const int8_t* a, size_t a_stride, const int8_t* b,
                                                  size_t b_stride, int8_t* output,
                                                  size_t output_stride,
                                                  const struct quern_threads* threads);

QUERN_API void quern_delete_int8_binary(struct quern_int8_binary* op);

QUERN_END_DECLARATIONS

#endif
