/* Pooling of int8 NHWC images, with the same bits on every ISA. Sizes are limited by
 * QUERN_MAX_NN_DIMENSION, and a batch of 0 does nothing. The output must not overlap the input.
 * None of them needs a workspace. Output sizes are as for a convolution.
 *
 * The mean of n stored values whose sum is S is within 1 of the exact result. With the scales sx
 * and sy and the zero points zx and zy, it has the bits of LiteRT's MEAN, and is then clamped:
 *
 * float: XNNPACK's. With m = (sx/sy)·(1/n), it is S·m + (zy − (n·zx)·m), with each step in f32, and
 *   ties to even.
 * fixed: TFLM's. sx/sy gives q and e as in quern_int8_rounding_fixed, and k = min(floor(log2 n),
 *   31 + e). S − n·zx is scaled by floor(q·2^k/n) and e − k in their place, and zy is added. */
#ifndef QUERN_INT8_POOLING_H
#define QUERN_INT8_POOLING_H

#include <stdbool.h>
#include <string.h>

#include "quern/conv2d.h"
#include "quern/int8.h"

/* The most pixels in one mean, 2^23: with more, its int32 sum could overflow. Beyond it, a call
 * gives quern_status_size_overflow. */
#define QUERN_MAX_INT8_MEAN_AREA 8388608

QUERN_BEGIN_DECLARATIONS

/* The largest stored value, so the output has the input's quantisation. Padding never wins: a
 * window with nothing else gives output_min. */
struct quern_int8_max_pool2d_options {
  size_t struct_size;
  /* No default. */
  size_t channels;
  size_t kernel_height;
  size_t kernel_width;
  size_t stride_height;
  size_t stride_width;
  size_t dilation_height;
  size_t dilation_width;
  size_t padding_top;
  size_t padding_left;
  size_t padding_bottom;
  size_t padding_right;
  /* Stored values. */
  int32_t output_min;
  int32_t output_max;
};

/* A 2×2 window with stride 2, no padding and no clamp. */
static inline struct quern_int8_max_pool2d_options quern_default_int8_max_pool2d_options(void) {
  struct quern_int8_max_pool2d_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  options.kernel_height = options.kernel_width = options.stride_height = options.stride_width = 2;
  options.dilation_height = options.dilation_width = 1;
  options.output_min = INT8_MIN;
  options.output_max = INT8_MAX;
  return options;
}

struct quern_int8_max_pool2d;

QUERN_API enum quern_status quern_create_int8_max_pool2d(
    const struct quern_int8_max_pool2d_options* options, struct quern_int8_max_pool2d** op);

QUERN_API enum quern_status quern_get_int8_max_pool2d_output_size(
    const struct quern_int8_max_pool2d* op, size_t height, size_t width, size_t* output_height,
    size_t* output_width);

QUERN_API enum quern_status quern_run_int8_max_pool2d(const struct quern_int8_max_pool2d* op,
                                                      size_t batch, size_t height, size_t width,
                                                      const int8_t* input, int8_t* output,
                                                      const struct quern_threads* threads);

QUERN_API void quern_delete_int8_max_pool2d(struct quern_int8_max_pool2d* op);

/* The mean of each window. One with nothing but padding gives the output's zero point. If the input
 * and the output have one quantisation, either rounding gives S/n with ties away from zero, which
 * without `count_padding` is LiteRT's and TFLM's AVERAGE_POOL_2D. */
struct quern_int8_average_pool2d_options {
  size_t struct_size;
  /* No default. */
  size_t channels;
  size_t kernel_height;
  size_t kernel_width;
  size_t stride_height;
  size_t stride_width;
  size_t dilation_height;
  size_t dilation_width;
  size_t padding_top;
  size_t padding_left;
  size_t padding_bottom;
  size_t padding_right;
  /* No default. They are limited by QUERN_MAX_INT8_SCALE_RATIO. */
  struct quern_quantization input;
  struct quern_quantization output;
  /* Stored values. */
  int32_t output_min;
  int32_t output_max;
  enum quern_int8_rounding rounding;
  /* Whether the padding counts, as the input's zero point. */
  bool count_padding;
};

/* The same window, with `float` rounding. Padding that is added counts, as in quern/pooling.h. */
static inline struct quern_int8_average_pool2d_options quern_default_int8_average_pool2d_options(
    void) {
  struct quern_int8_average_pool2d_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  options.kernel_height = options.kernel_width = options.stride_height = options.stride_width = 2;
  options.dilation_height = options.dilation_width = 1;
  options.output_min = INT8_MIN;
  options.output_max = INT8_MAX;
  options.count_padding = true;
  return options;
}

struct quern_int8_average_pool2d;

QUERN_API enum quern_status quern_create_int8_average_pool2d(
    const struct quern_int8_average_pool2d_options* options, struct quern_int8_average_pool2d** op);

QUERN_API enum quern_status quern_get_int8_average_pool2d_output_size(
    const struct quern_int8_average_pool2d* op, size_t height, size_t width, size_t* output_height,
    size_t* output_width);

QUERN_API enum quern_status quern_run_int8_average_pool2d(
    const struct quern_int8_average_pool2d* op, size_t batch, size_t height, size_t width,
    const int8_t* input, int8_t* output, const struct quern_threads* threads);

QUERN_API void quern_delete_int8_average_pool2d(struct quern_int8_average_pool2d* op);

/* The mean of each channel over each image, as [batch][channels]. */
struct quern_int8_global_average_pool2d_options {
  size_t struct_size;
  /* These three have no default. The scales are limited by QUERN_MAX_INT8_SCALE_RATIO. */
  size_t channels;
  struct quern_quantization input;
  struct quern_quantization output;
  /* Stored values. Default −128 and 127. */
  int32_t output_min;
  int32_t output_max;
  /* Default float. */
  enum quern_int8_rounding rounding;
};

static inline struct quern_int8_global_average_pool2d_options
quern_default_int8_global_average_pool2d_options(void) {
  struct quern_int8_global_average_pool2d_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  options.output_min = INT8_MIN;
  options.output_max = INT8_MAX;
  return options;
}

struct quern_int8_global_average_pool2d;

QUERN_API enum quern_status quern_create_int8_global_average_pool2d(
    const struct quern_int8_global_average_pool2d_options* options,
    struct quern_int8_global_average_pool2d** op);

QUERN_API enum quern_status quern_run_int8_global_average_pool2d(
    const struct quern_int8_global_average_pool2d* op, size_t batch, size_t height, size_t width,
    const int8_t* input, int8_t* output, const struct quern_threads* threads);

QUERN_API void quern_delete_int8_global_average_pool2d(struct quern_int8_global_average_pool2d* op);

QUERN_END_DECLARATIONS

#endif
