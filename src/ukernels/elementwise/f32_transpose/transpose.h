// output[j·output_stride + i] = input[i·input_stride + j], for i below `rows` and j below
// `columns`. The output is f32, or f16 rounded to nearest-even, and may not overlap the input.
#ifndef QUERN_UKERNELS_F32_TRANSPOSE_TRANSPOSE_H
#define QUERN_UKERNELS_F32_TRANSPOSE_TRANSPOSE_H

#include <stdbool.h>

#include "quern/base.h"

QUERN_BEGIN_DECLARATIONS

struct quern_f32_transpose_config {
  const char* name;
  void (*ukernel)(size_t rows, size_t columns, const float* input, size_t input_stride,
                  void* output, size_t output_stride, bool to_f16);
};
const struct quern_f32_transpose_config* quern_get_f32_transpose_config(void);
const struct quern_f32_transpose_config* quern_list_f32_transpose_config(size_t index);

QUERN_END_DECLARATIONS

#endif
