/* 2-D convolution of int8 NHWC images, with the arithmetic of quern/int8.h. Its geometry and its
 * limits are those of quern/conv2d.h. Padding holds the input's zero point. Every algorithm is
 * exact, so there is none to choose. */
#ifndef QUERN_INT8_CONV2D_H
#define QUERN_INT8_CONV2D_H

#include <string.h>

#include "quern/int8.h"
#include "quern/threads.h"

QUERN_BEGIN_DECLARATIONS

struct quern_int8_conv2d_options {
  size_t struct_size;
  /* From here to `expected_width`, as in quern_conv2d_options. The inputs in a group times the
   * kernel's taps are at most QUERN_MAX_INT8_DEPTH. */
  size_t input_channels;
  size_t output_channels;
  size_t groups;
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
  size_t expected_batch;
  size_t expected_height;
  size_t expected_width;
  /* The scales have no default. */
  struct quern_quantization input;
  struct quern_quantization output;
  /* Stored values, from −128 to 127. For ReLU, the minimum is the output's zero point. */
  int32_t output_min;
  int32_t output_max;
  enum quern_int8_rounding rounding;
};

/* A 1×1 kernel in one group, with stride 1, no padding, no clamp and `float` rounding. */
static inline struct quern_int8_conv2d_options quern_default_int8_conv2d_options(void) {
  struct quern_int8_conv2d_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  options.groups = 1;
  options.kernel_height = options.kernel_width = 1;
  options.stride_height = options.stride_width = 1;
  options.dilation_height = options.dilation_width = 1;
  options.output_min = INT8_MIN;
  options.output_max = INT8_MAX;
  return options;
}

struct quern_int8_conv2d;

/* `weights` is OIHW. `weight_scales` is [output_channels], and so is `bias`, which may be NULL. */
QUERN_API enum quern_status quern_create_int8_conv2d(
    const struct quern_int8_conv2d_options* options, const int8_t* weights,
    const float* weight_scales, const int32_t* bias, struct quern_int8_conv2d** op);

QUERN_API enum quern_status quern_get_int8_conv2d_output_size(const struct quern_int8_conv2d* op,
                                                              size_t height, size_t width,
                                                              size_t* output_height,
                                                              size_t* output_width);

/* At most 2 MB a thread, however large the input. */
QUERN_API enum quern_status quern_get_int8_conv2d_workspace_size(const struct quern_int8_conv2d* op,
                                                                 size_t batch, size_t height,
                                                                 size_t width, size_t thread_count,
                                                                 size_t* workspace_size);

/* `input` is [batch][height][width][input_channels], and a batch of 0 does nothing. */
QUERN_API enum quern_status quern_run_int8_conv2d(const struct quern_int8_conv2d* op, size_t batch,
                                                  size_t height, size_t width, const int8_t* input,
                                                  int8_t* output, void* workspace,
                                                  size_t workspace_size,
                                                  const struct quern_threads* threads);

QUERN_API void quern_delete_int8_conv2d(struct quern_int8_conv2d* op);

QUERN_END_DECLARATIONS

#endif
