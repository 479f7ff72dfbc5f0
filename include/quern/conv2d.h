/* 2-D convolution of f32 NHWC images, as neural networks use it:
 *
 *   output = clamp(activation(input ⋆ weights + bias + residual), output_min, output_max)
 *
 * Padding is zeros. An axis of n inputs gives
 * (n + both paddings − (kernel − 1)·dilation − 1) / stride + 1 outputs. */
#ifndef QUERN_CONV2D_H
#define QUERN_CONV2D_H

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "quern/activation.h"
#include "quern/threads.h"

/* The limit on each size in a convolution's or a pooling's options, and on a batch, a height and a
 * width. */
#define QUERN_MAX_NN_DIMENSION 0x7FFFFFFF

QUERN_BEGIN_DECLARATIONS

/* The bounds are on max|error| / max|result|, for inputs and weights uniform in [−1, 1], up to
 * 4,608 products in a sum and at least a hundred outputs.
 *
 * Winograd's algorithms need a 3×3 kernel with stride and dilation 1. They spread a NaN or an Inf
 * over the tiles that read it, as NaN, and a huge value costs its whole tile precision. */
enum quern_conv2d_algorithm {
  /* The fastest for the expected size, by a model of arithmetic and memory traffic. It may differ
   * between CPUs and between releases. */
  quern_conv2d_algorithm_auto = 0,
  /* Within 5e-6. A NaN or an Inf reaches only the outputs whose windows hold it. */
  quern_conv2d_algorithm_direct = 1,
  /* F(2×2, 3×3), within 5e-6. */
  quern_conv2d_algorithm_winograd23 = 2,
  /* F(4×4, 3×3), within 3e-5. */
  quern_conv2d_algorithm_winograd43 = 3,
  /* F(6×6, 3×3), within 6e-5. */
  quern_conv2d_algorithm_winograd63 = 4
};

struct quern_conv2d_options {
  size_t struct_size;
  /* Both have no default. `groups` must divide both, and equals both in a depthwise convolution. */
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
  /* The input to choose the algorithm for. Other sizes still run correctly. 0 means unknown. */
  size_t expected_batch;
  size_t expected_height;
  size_t expected_width;
  /* 0 and INFINITY for ReLU, 0 and 6 for ReLU6. NaN stays NaN. */
  float output_min;
  float output_max;
  enum quern_conv2d_algorithm algorithm;
  /* Unused: it covers what was padding in 1.0. */
  uint32_t reserved;
  /* quern/activation.h explains these four. */
  enum quern_activation activation;
  const float* activation_parameters;
  size_t activation_parameter_count;
  bool residual_last;
  /* From one pixel to the next, or 0 if they are dense. A larger stride makes a tensor some of the
   * channels of a wider one, and the channels between are neither read nor written. It changes no
   * bit of the result. */
  size_t input_pixel_stride;
  size_t residual_pixel_stride;
  size_t output_pixel_stride;
};

/* A 1×1 kernel in one group, with stride 1, no padding, no activation and no clamp. */
static inline struct quern_conv2d_options quern_default_conv2d_options(void) {
  struct quern_conv2d_options options;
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

struct quern_conv2d;

/* `weights` is OIHW: [output_channels][input_channels / groups][kernel_height][kernel_width].
 * `bias` is [output_channels], or NULL. */
QUERN_API enum quern_status quern_create_conv2d(const struct quern_conv2d_options* options,
                                                const float* weights, const float* bias,
                                                struct quern_conv2d** op);

/* The algorithm that every run uses: never auto. */
QUERN_API enum quern_status quern_get_conv2d_algorithm(const struct quern_conv2d* op,
                                                       enum quern_conv2d_algorithm* algorithm);

QUERN_API enum quern_status quern_get_conv2d_output_size(const struct quern_conv2d* op,
                                                         size_t height, size_t width,
                                                         size_t* output_height,
                                                         size_t* output_width);

/* The direct algorithm needs none. Winograd's need at most 2 MB a thread, however large the input,
 * up to 4,096 input channels in a group. */
QUERN_API enum quern_status quern_get_conv2d_workspace_size(const struct quern_conv2d* op,
                                                            size_t batch, size_t height,
                                                            size_t width, size_t thread_count,
                                                            size_t* workspace_size);

/* `input` is [batch][height][width][input_channels], and a batch of 0 does nothing. `residual` has
 * the output's shape, or is NULL. It may be the output itself, with the same stride; nothing else
 * may overlap the output. Different channels of one buffer do not overlap. */
QUERN_API enum quern_status quern_run_conv2d(const struct quern_conv2d* op, size_t batch,
                                             size_t height, size_t width, const float* input,
                                             const float* residual, float* output, void* workspace,
                                             size_t workspace_size,
                                             const struct quern_threads* threads);

QUERN_API void quern_delete_conv2d(struct quern_conv2d* op);

QUERN_END_DECLARATIONS

#endif
