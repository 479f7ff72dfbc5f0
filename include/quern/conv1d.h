/* 1-D convolution of f32 sequences, with the channels last. It is a convolution of images that are
 * one pixel high, by the direct algorithm: quern/conv2d.h has its formula, its output's size, its
 * error bound, its limits and what NaN reaches. */
#ifndef QUERN_CONV1D_H
#define QUERN_CONV1D_H

#include "quern/conv2d.h"

QUERN_BEGIN_DECLARATIONS

struct quern_conv1d_options {
  size_t struct_size;
  /* Both have no default. `groups` must divide both. */
  size_t input_channels;
  size_t output_channels;
  size_t groups;
  size_t kernel_size;
  size_t stride;
  size_t dilation;
  /* A causal layer has all of its padding before. */
  size_t padding_before;
  size_t padding_after;
  /* quern/activation.h explains these six. */
  float output_min;
  float output_max;
  enum quern_activation activation;
  const float* activation_parameters;
  size_t activation_parameter_count;
  bool residual_last;
  /* From one position to the next, as in quern/conv2d.h, or 0 if they are dense. */
  size_t input_pixel_stride;
  size_t residual_pixel_stride;
  size_t output_pixel_stride;
};

/* A kernel of 1 in one group, with stride 1, no padding, no activation and no clamp. */
static inline struct quern_conv1d_options quern_default_conv1d_options(void) {
  struct quern_conv1d_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  options.groups = options.kernel_size = options.stride = options.dilation = 1;
  options.output_min = -INFINITY;
  options.output_max = INFINITY;
  return options;
}

struct quern_conv1d;

/* `weights` is [output_channels][input_channels / groups][kernel_size], as in PyTorch. `bias` is
 * [output_channels], or NULL. */
QUERN_API enum quern_status quern_create_conv1d(const struct quern_conv1d_options* options,
                                                const float* weights, const float* bias,
                                                struct quern_conv1d** op);

QUERN_API enum quern_status quern_get_conv1d_output_length(const struct quern_conv1d* op,
                                                           size_t length, size_t* output_length);

QUERN_API enum quern_status quern_get_conv1d_workspace_size(const struct quern_conv1d* op,
                                                            size_t batch, size_t length,
                                                            size_t thread_count,
                                                            size_t* workspace_size);

/* `input` is [batch][length][input_channels], and a batch of 0 does nothing. `residual` has the
 * output's shape, or is NULL. It may be the output itself, with the same stride. */
QUERN_API enum quern_status quern_run_conv1d(const struct quern_conv1d* op, size_t batch,
                                             size_t length, const float* input,
                                             const float* residual, float* output, void* workspace,
                                             size_t workspace_size,
                                             const struct quern_threads* threads);

QUERN_API void quern_delete_conv1d(struct quern_conv1d* op);

QUERN_END_DECLARATIONS

#endif
