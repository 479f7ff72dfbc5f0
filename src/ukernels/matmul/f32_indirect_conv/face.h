// The calls of every quern_f32_indirect_conv_config, over a variant of f32_igemm.
#ifndef QUERN_UKERNELS_F32_INDIRECT_CONV_FACE_H
#define QUERN_UKERNELS_F32_INDIRECT_CONV_FACE_H

#include "quern/conv-ukernel.h"
#include "src/ukernels/matmul/matmul.h"

size_t quern_count_indirect_weights(size_t n, size_t k, size_t kernel_height, size_t kernel_width,
                                    const struct quern_matmul_config* kernels);

void quern_pack_indirect_weights(size_t n, size_t k, size_t kernel_height, size_t kernel_width,
                                 const float* weights, size_t n_stride, size_t k_stride,
                                 size_t tap_stride, float* packed,
                                 const struct quern_matmul_config* kernels);

void quern_convolve_indirect(const struct quern_conv_block* block, size_t n, size_t k,
                             const float* input, size_t input_row_stride, size_t input_pixel_stride,
                             const float* packed, float* output, size_t output_stride,
                             const struct quern_f32_gemm_epilogue* epilogue,
                             const struct quern_matmul_config* kernels);

#endif
