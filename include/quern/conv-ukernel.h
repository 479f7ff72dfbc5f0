/* The f32 convolution microkernels, over NHWC images: output = clamp(sum + bias + addend).
 *
 * A call computes one block of one image's outputs. Output (y, x) sums, over the taps (i, j), the
 * input pixel in
 *
 *   row     y·stride_height + i·dilation_height − padding_top
 *   column  x·stride_width + j·dilation_width − padding_left
 *
 * times the tap's weights. Taps outside the image are skipped, so padding takes no memory and no
 * time, and an output with no other taps is the epilogue of 0.
 *
 * Every pointer is to its whole tensor, whatever the block. Input pixel (y, x) starts at
 * y·input_row_stride + x·input_pixel_stride. The output and the addend are matrices as in
 * <quern/gemm-ukernel.h>, in which pixel (y, x) is row y·output_width + x. Pixels must not overlap,
 * and what lies between them is neither read nor written. So a group of a grouped convolution is a
 * call on some channels of each tensor. The output must not overlap the input or the weights, but
 * it may be the addend, with the same stride. The epilogue may be NULL.
 *
 * With t products in a sum, the error is at most about (t + 2)·2^−24 of the sum of the magnitudes
 * of the terms, the bias and the addend. A NaN or an infinity reaches only the outputs whose
 * windows hold it. An output's bits do not depend on the block, so threads may share an image in
 * any way.
 *
 * Packed weights belong to their config and this release, so keep them in memory only. 64-byte
 * alignment is faster, not needed. Each size, and each side of the padded image, is at most
 * QUERN_MAX_NN_DIMENSION. */
#ifndef QUERN_CONV_UKERNEL_H
#define QUERN_CONV_UKERNEL_H

#include <string.h>

#include "quern/conv2d.h"
#include "quern/gemm-ukernel.h"

QUERN_BEGIN_DECLARATIONS

struct quern_conv_block {
  size_t struct_size;
  /* Of the whole images. They have no default. */
  size_t input_height;
  size_t input_width;
  size_t output_width;
  /* These six are at least 1. */
  size_t kernel_height;
  size_t kernel_width;
  size_t stride_height;
  size_t stride_width;
  size_t dilation_height;
  size_t dilation_width;
  /* The padding on the other two sides is as much as the outputs reach. */
  size_t padding_top;
  size_t padding_left;
  /* The outputs to compute. first_column + columns is at most output_width. */
  size_t first_row;
  size_t first_column;
  size_t rows;
  size_t columns;
};

/* A 1×1 kernel with stride 1 and no padding, and no outputs yet. */
static inline struct quern_conv_block quern_default_conv_block(void) {
  struct quern_conv_block block;
  memset(&block, 0, sizeof block);
  block.struct_size = sizeof block;
  block.kernel_height = block.kernel_width = 1;
  block.stride_height = block.stride_width = 1;
  block.dilation_height = block.dilation_width = 1;
  return block;
}

/* Indirect convolution: a matrix product from k input channels to n outputs, which reads each tap
 * where it lies in the image. It needs neither an im2col copy nor a table of pointers. k = 0 stores
 * the epilogue alone. The sizes and the kernel are those that the weights were packed for. */
typedef void (*quern_f32_indirect_conv_ukernel_fn)(
    const struct quern_conv_block* block, size_t n, size_t k, const float* input,
    size_t input_row_stride, size_t input_pixel_stride, const float* packed_weights, float* output,
    size_t output_stride, const struct quern_f32_gemm_epilogue* epilogue);

struct quern_f32_indirect_conv_config {
  const char* name;
  quern_f32_indirect_conv_ukernel_fn ukernel;
  /* The floats that packed weights take, or SIZE_MAX if that overflows. */
  size_t (*packed_count)(size_t n, size_t k, size_t kernel_height, size_t kernel_width);
  /* The weight of output o, input c and tap (i, j) is at
   * o·n_stride + c·k_stride + (i·kernel_width + j)·tap_stride, which covers OIHW, OHWI and HWIO. */
  void (*pack)(size_t n, size_t k, size_t kernel_height, size_t kernel_width, const float* weights,
               size_t n_stride, size_t k_stride, size_t tap_stride, float* packed_weights);
  /* The pixels and the outputs held in registers. To split the outputs, pack each part alone: a
   * multiple of nr is fastest. The kernel sweeps the block's input for about each nr outputs, so
   * give it blocks whose input fits the L2 cache. */
  size_t mr;
  size_t nr;
};
QUERN_API const struct quern_f32_indirect_conv_config* quern_get_f32_indirect_conv_config(void);
QUERN_API const struct quern_f32_indirect_conv_config* quern_list_f32_indirect_conv_config(
    size_t index);

/* Depthwise convolution: each channel has weights of its own, and gives one output. The channels
 * and the kernel are those that the weights were packed for. It blocks for the caches itself. */
typedef void (*quern_f32_depthwise_conv_ukernel_fn)(
    const struct quern_conv_block* block, size_t channels, const float* input,
    size_t input_row_stride, size_t input_pixel_stride, const float* packed_weights, float* output,
    size_t output_stride, const struct quern_f32_gemm_epilogue* epilogue);

struct quern_f32_depthwise_conv_config {
  const char* name;
  quern_f32_depthwise_conv_ukernel_fn ukernel;
  /* The floats that packed weights take, or SIZE_MAX if that overflows. */
  size_t (*packed_count)(size_t channels, size_t kernel_height, size_t kernel_width);
  /* The weight of channel c and tap (i, j) is at
   * c·channel_stride + (i·kernel_width + j)·tap_stride. */
  void (*pack)(size_t channels, size_t kernel_height, size_t kernel_width, const float* weights,
               size_t channel_stride, size_t tap_stride, float* packed_weights);
  /* A multiple of this many channels is fastest. Any count works. */
  size_t channel_tile;
};
QUERN_API const struct quern_f32_depthwise_conv_config* quern_get_f32_depthwise_conv_config(void);
QUERN_API const struct quern_f32_depthwise_conv_config* quern_list_f32_depthwise_conv_config(
    size_t index);

QUERN_END_DECLARATIONS

#endif
