// The calls of every quern_f32_depthwise_conv_config, over variants of f32_dwconv, widest first.
#ifndef QUERN_UKERNELS_F32_DEPTHWISE_CONV_FACE_H
#define QUERN_UKERNELS_F32_DEPTHWISE_CONV_FACE_H

#include "quern/conv-ukernel.h"
#include "src/ukernels/channelwise/f32_dwconv/dwconv.h"

size_t quern_count_depthwise_weights(size_t channels, size_t kernel_height, size_t kernel_width,
                                     const struct quern_f32_dwconv_config* const* kernels);

void quern_pack_depthwise_weights(size_t channels, size_t kernel_height, size_t kernel_width,
                                  const float* weights, size_t channel_stride, size_t tap_stride,
                                  float* packed,
                                  const struct quern_f32_dwconv_config* const* kernels);

// The kernels leave an addend to `activate`.
void quern_convolve_depthwise(const struct quern_conv_block* block, size_t channels,
                              const float* input, size_t input_row_stride,
                              size_t input_pixel_stride, const float* packed, float* output,
                              size_t output_stride, const struct quern_f32_gemm_epilogue* epilogue,
                              quern_activate_fn activate,
                              const struct quern_f32_dwconv_config* const* kernels);

#endif
