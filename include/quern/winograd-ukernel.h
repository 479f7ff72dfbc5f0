/* The transforms of Winograd's F(m×m, 3×3), which turn a 3×3 convolution with stride and dilation 1
 * into P = (m + 2)² matrix products. m is 1 to QUERN_MAX_WINOGRAD_TILE. A block of outputs is cut
 * into T = ceil(rows/m)·ceil(columns/m) tiles, row by row. With k input channels and n outputs:
 *
 *   transform_weights   once, gives a k×n matrix B[p] for each point p below P
 *   transform_input     gives a T×k matrix A[p] for each
 *   any GEMM            C[p] = A[p]·B[p], such as that of <quern/gemm-ukernel.h>
 *   transform_output    takes the T×n matrices C[p], and stores the block
 *
 * The rows of several blocks or images may share one product. The points' order and values belong
 * to this config and this release, so take all three transforms from one config, with one m, and
 * keep B in memory only.
 *
 * The block, the images and the epilogue are as in <quern/conv-ukernel.h>. The block's kernel,
 * stride and dilation are not read. No buffer may overlap another, but the output may be the
 * addend.
 *
 * In the terms of <quern/conv2d.h>, the result is within 5e-6 for m up to 2, 3e-5 up to 4, and 6e-5
 * up to 6. A NaN or an infinity may spoil every output of the tiles that read it, and no others. A
 * huge value costs those tiles precision. An output's last bits depend on its place in its tile,
 * and on where the block cuts that tile short. */
#ifndef QUERN_WINOGRAD_UKERNEL_H
#define QUERN_WINOGRAD_UKERNEL_H

#include "quern/conv-ukernel.h"

#define QUERN_MAX_WINOGRAD_TILE 6

QUERN_BEGIN_DECLARATIONS

/* Row t of A[p] or of C[p] starts at points + p·point_stride + t·tile_stride, and rows must not
 * overlap. Each has its channels rounded up to a multiple of the config's channel_tile. In A those
 * spare floats may be overwritten. In C they may be read, and may hold anything.
 *
 * 64-byte alignment of the rows is faster, not needed. A point_stride that is a multiple of 1,024
 * is slow, since the points then share a few sets of the cache. */
typedef void (*quern_f32_winograd_input_ukernel_fn)(const struct quern_conv_block* block, size_t m,
                                                    size_t k, const float* input,
                                                    size_t input_row_stride,
                                                    size_t input_pixel_stride, float* points,
                                                    size_t point_stride, size_t tile_stride);
typedef void (*quern_f32_winograd_output_ukernel_fn)(
    const struct quern_conv_block* block, size_t m, size_t n, const float* points,
    size_t point_stride, size_t tile_stride, float* output, size_t output_stride,
    const struct quern_f32_gemm_epilogue* epilogue);

struct quern_f32_winograd_transform_config {
  const char* name;
  quern_f32_winograd_input_ukernel_fn transform_input;
  quern_f32_winograd_output_ukernel_fn transform_output;
  /* `points` is [P][k][n], dense. The weight of output o, input c and tap (i, j) is at
   * o·n_stride + c·k_stride + (3i + j)·tap_stride. */
  void (*transform_weights)(size_t m, size_t n, size_t k, const float* weights, size_t n_stride,
                            size_t k_stride, size_t tap_stride, float* points);
  size_t channel_tile;
};
QUERN_API const struct quern_f32_winograd_transform_config* quern_get_f32_winograd_transform_config(
    void);
QUERN_API const struct quern_f32_winograd_transform_config*
quern_list_f32_winograd_transform_config(size_t index);

QUERN_END_DECLARATIONS

#endif
