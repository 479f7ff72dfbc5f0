/* Transposed 2-D convolution of f32 NHWC images, as in PyTorch and ONNX. Along each axis, input i
 * adds its product with tap k to output i·stride + k·dilation − the padding before. So n inputs
 * give (n − 1)·stride + (kernel − 1)·dilation + 1 + output_padding − both paddings outputs. Before
 * the padding is cut from them, they are limited by QUERN_MAX_NN_DIMENSION.
 *
 * No zero is inserted or multiplied: the work is one product for each input and weight at most. The
 * error is within 5e-6, in the terms of quern/conv2d.h. A NaN or an Inf reaches only the outputs
 * that it is added to. */
#ifndef QUERN_CONV_TRANSPOSE2D_H
#define QUERN_CONV_TRANSPOSE2D_H

#include "quern/conv2d.h"

QUERN_BEGIN_DECLARATIONS

struct quern_conv_transpose2d_options {
  size_t struct_size;
  /* Both have no default. `groups` must divide both. */
  size_t input_channels;
  size_t output_channels;
  size_t groups;
  size_t kernel_height;
  size_t kernel_width;
  size_t stride_height;
  size_t stride_width;
  size_t dilation_height;
  size_t dilation_width;
  /* These are cut from the output. */
  size_t padding_top;
  size_t padding_left;
  size_t padding_bottom;
  size_t padding_right;
  /* More outputs at the bottom and at the right. Each must be less than the stride or than the
   * dilation, or else create gives quern_status_invalid_parameter. */
  size_t output_padding_height;
  size_t output_padding_width;
  /* quern/activation.h explains these six. */
  float output_min;
  float output_max;
  enum quern_activation activation;
  const float* activation_parameters;
  size_t activation_parameter_count;
  bool residual_last;
  /* As in quern/conv2d.h, or 0 for dense pixels. */
  size_t input_pixel_stride;
  size_t residual_pixel_stride;
  size_t output_pixel_stride;
};

/* A 1×1 kernel in one group, with stride 1, no padding, no activation and no clamp. */
static inline struct quern_conv_transpose2d_options quern_default_conv_transpose2d_options(void) {
  struct quern_conv_transpose2d_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  options.groups = 1;
  options.kernel_height = options.kernel_width = 1;
  options.stride_height = options.stride_width = 1;
  options.dilation_height = options.dilation_width = 1;
  options.output_min = -INFINITY;
  options.output_max = INFINITY;
  return options;
}

struct quern_conv_transpose2d;

/* `weights` is [input_channels][output_channels / groups][kernel_height][kernel_width], as in
 * PyTorch. `bias` is [output_channels], or NULL. */
QUERN_API enum quern_status quern_create_conv_transpose2d(
    const struct quern_conv_transpose2d_options* options, const float* weights, const float* bias,
    struct quern_conv_transpose2d** op);

/* Where the padding leaves no output, this and a run give quern_status_input_too_small. */
QUERN_API enum quern_status quern_get_conv_transpose2d_output_size(
    const struct quern_conv_transpose2d* op, size_t height, size_t width, size_t* output_height,
    size_t* output_width);

/* It is 0 in this release. */
QUERN_API enum quern_status quern_get_conv_transpose2d_workspace_size(
    const struct quern_conv_transpose2d* op, size_t batch, size_t height, size_t width,
    size_t thread_count, size_t* workspace_size);

/* The tensors are as in quern_run_conv2d(). */
QUERN_API enum quern_status quern_run_conv_transpose2d(const struct quern_conv_transpose2d* op,
                                                       size_t batch, size_t height, size_t width,
                                                       const float* input, const float* residual,
                                                       float* output, void* workspace,
                                                       size_t workspace_size,
                                                       const struct quern_threads* threads);

QUERN_API void quern_delete_conv_transpose2d(struct quern_conv_transpose2d* op);

QUERN_END_DECLARATIONS

#endif
