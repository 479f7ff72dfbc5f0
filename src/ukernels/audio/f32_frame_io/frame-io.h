// Carries f16 or f32 data into and out of an f32 matrix product. No two buffers may overlap.
#ifndef QUERN_UKERNELS_F32_FRAME_IO_H
#define QUERN_UKERNELS_F32_FRAME_IO_H

#include <stdbool.h>

#include "quern/base.h"

QUERN_BEGIN_DECLARATIONS

struct quern_f32_frame_io_config {
  const char* name;
  // Exact.
  void (*widen_f16)(size_t count, const uint16_t* input, float* output);
  // output[j·output_stride + i] = input[i·input_stride + j], for i below `rows` and j below
  // `columns`. The output is f32, or f16 rounded to nearest-even.
  void (*transpose)(size_t rows, size_t columns, const float* input, size_t input_stride,
                    void* output, size_t output_stride, bool to_f16);
};
const struct quern_f32_frame_io_config* quern_get_f32_frame_io_config(void);
const struct quern_f32_frame_io_config* quern_list_f32_frame_io_config(size_t index);

QUERN_END_DECLARATIONS

#endif
