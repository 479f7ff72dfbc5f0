// The calls of every quern_f32_winograd_transform_config, over a variant of f32_winograd.
#ifndef QUERN_UKERNELS_F32_WINOGRAD_TRANSFORM_FACE_H
#define QUERN_UKERNELS_F32_WINOGRAD_TRANSFORM_FACE_H

#include "quern/winograd-ukernel.h"
#include "src/ukernels/matmul/f32_winograd/winograd.h"

void quern_transform_winograd_input(const struct quern_conv_block* block, size_t m, size_t k,
                                    const float* input, size_t input_row_stride,
                                    size_t input_pixel_stride, float* points, size_t point_stride,
                                    size_t tile_stride,
                                    const struct quern_f32_winograd_config* kernels);

void quern_transform_winograd_output(const struct quern_conv_block* block, size_t m, size_t n,
                                     const float* points, size_t point_stride, size_t tile_stride,
                                     float* output, size_t output_stride,
                                     const struct quern_f32_gemm_epilogue* epilogue,
                                     const struct quern_f32_winograd_config* kernels);

void quern_transform_winograd_weights(size_t m, size_t n, size_t k, const float* weights,
                                      size_t n_stride, size_t k_stride, size_t tap_stride,
                                      float* points);

#endif
