/* Pooling of f32 NHWC images. Sizes are limited by QUERN_MAX_NN_DIMENSION, and a batch of 0 does
 * nothing. The output must not overlap the input. None of them needs a workspace. Pixel strides
 * are as for a convolution.
 *
 * Output sizes are as for a convolution too. With `ceil_mode` the division by the stride rounds up,
 * as in PyTorch and ONNX, so that the last window may reach beyond the padding. It is dropped if it
 * starts beyond the image. */
#ifndef QUERN_POOLING_H
#define QUERN_POOLING_H

#include <stdbool.h>
#include <string.h>

#include "quern/conv2d.h"

QUERN_BEGIN_DECLARATIONS

/* Padding never wins: a window with nothing else gives −Inf. A NaN in a window gives NaN. Of zeros
 * of both signs, either may win. */
struct quern_max_pool2d_options {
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
  size_t input_pixel_stride;
  size_t output_pixel_stride;
  bool ceil_mode;
};

/* A 2×2 window with stride 2 and no padding. */
static inline struct quern_max_pool2d_options quern_default_max_pool2d_options(void) {
  struct quern_max_pool2d_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  options.kernel_height = options.kernel_width = 2;
  options.stride_height = options.stride_width = 2;
  options.dilation_height = options.dilation_width = 1;
  return options;
}

struct quern_max_pool2d;

QUERN_API enum quern_status quern_create_max_pool2d(const struct quern_max_pool2d_options* options,
                                                    struct quern_max_pool2d** op);

QUERN_API enum quern_status quern_get_max_pool2d_output_size(const struct quern_max_pool2d* op,
                                                             size_t height, size_t width,
                                                             size_t* output_height,
                                                             size_t* output_width);

QUERN_API enum quern_status quern_run_max_pool2d(const struct quern_max_pool2d* op, size_t batch,
                                                 size_t height, size_t width, const float* input,
                                                 float* output,
                                                 const struct quern_threads* threads);

QUERN_API void quern_delete_max_pool2d(struct quern_max_pool2d* op);

/* The mean of each window. It is summed row by row, so the error is at most
 * (kernel_height + kernel_width)·2^−24 of the mean magnitude. A NaN or an Inf reaches only the
 * outputs whose windows hold it. A window with nothing but padding gives 0. */
struct quern_average_pool2d_options {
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
  size_t input_pixel_stride;
  size_t output_pixel_stride;
  bool ceil_mode;
  /* Whether the padding counts, as zeros. PyTorch counts it by default; ONNX and TensorFlow do not.
   * What `ceil_mode` reaches beyond the padding never counts. */
  bool count_padding;
};

/* A 2×2 window with stride 2 and no padding. Padding that is added counts. */
static inline struct quern_average_pool2d_options quern_default_average_pool2d_options(void) {
  struct quern_average_pool2d_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  options.kernel_height = options.kernel_width = 2;
  options.stride_height = options.stride_width = 2;
  options.dilation_height = options.dilation_width = 1;
  options.count_padding = true;
  return options;
}

struct quern_average_pool2d;

QUERN_API enum quern_status quern_create_average_pool2d(
    const struct quern_average_pool2d_options* options, struct quern_average_pool2d** op);

QUERN_API enum quern_status quern_get_average_pool2d_output_size(
    const struct quern_average_pool2d* op, size_t height, size_t width, size_t* output_height,
    size_t* output_width);

QUERN_API enum quern_status quern_run_average_pool2d(const struct quern_average_pool2d* op,
                                                     size_t batch, size_t height, size_t width,
                                                     const float* input, float* output,
                                                     const struct quern_threads* threads);

QUERN_API void quern_delete_average_pool2d(struct quern_average_pool2d* op);

/* The mean of each channel over each image, as [batch][channels]. It is summed row by row, so the
 * error is at most (height + width)·2^−24 of the mean magnitude. */
struct quern_global_average_pool2d_options {
  size_t struct_size;
  /* No default. */
  size_t channels;
  size_t input_pixel_stride;
  /* From one image's means to the next's. */
  size_t output_pixel_stride;
};

static inline struct quern_global_average_pool2d_options
quern_default_global_average_pool2d_options(void) {
  struct quern_global_average_pool2d_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  return options;
}

struct quern_global_average_pool2d;

QUERN_API enum quern_status quern_create_global_average_pool2d(
    const struct quern_global_average_pool2d_options* options,
    struct quern_global_average_pool2d** op);

QUERN_API enum quern_status quern_run_global_average_pool2d(
    const struct quern_global_average_pool2d* op, size_t batch, size_t height, size_t width,
    const float* input, float* output, const struct quern_threads* threads);

QUERN_API void quern_delete_global_average_pool2d(struct quern_global_average_pool2d* op);

QUERN_END_DECLARATIONS

#endif
