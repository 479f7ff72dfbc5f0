// The calls of every quern_f32_filter_rows_config, over variants of f32_filter, widest first.
#ifndef QUERN_UKERNELS_F32_FILTER_ROWS_FACE_H
#define QUERN_UKERNELS_F32_FILTER_ROWS_FACE_H

#include "quern/filter-ukernel.h"
#include "src/ukernels/image/f32_filter/filter.h"

void quern_filter_rows(size_t rows, size_t count, size_t channels, size_t mask_height,
                       size_t mask_width, const float* const* input_rows, const float* packed_mask,
                       enum quern_type output_type, void* output, size_t output_stride,
                       const struct quern_f32_filter_config* const* kernels);

size_t quern_count_filter_mask(size_t mask_height, size_t mask_width);

void quern_pack_filter_mask(size_t mask_height, size_t mask_width, const float* mask,
                            float* packed_mask);

#endif
