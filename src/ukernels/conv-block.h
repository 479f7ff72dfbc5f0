// The arguments of <quern/conv-ukernel.h>, in the terms of the kernels behind it.
#ifndef QUERN_UKERNELS_CONV_BLOCK_H
#define QUERN_UKERNELS_CONV_BLOCK_H

#include "quern/conv-ukernel.h"
#include "src/base/sizes.h"
#include "src/ukernels/epilogue.h"
#include "src/ukernels/sliding.h"

// The output and the epilogue's addend start at the block's first pixel.
struct quern_conv_box {
  struct quern_sliding_axis y, x;
  float* output;
  struct quern_epilogue epilogue;
};

// For a block that is not empty. `epilogue` may be NULL.
struct quern_conv_box quern_make_conv_box(const struct quern_conv_block* block,
                                          size_t input_row_stride, size_t input_pixel_stride,
                                          float* output, size_t output_stride,
                                          const struct quern_f32_gemm_epilogue* epilogue);

// From `first` up to, but not including, `end`.
struct quern_inside {
  size_t first, end;
};

// Of `count` positions from `start`, `step` apart, those inside an input of `size`. `start` wraps
// as an axis's does. If none is inside, the range is from 0 to 0.
struct quern_inside quern_find_inside(size_t start, size_t step, size_t count, size_t size);

#endif
