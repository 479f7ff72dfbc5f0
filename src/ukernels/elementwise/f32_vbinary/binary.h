// Arithmetic on two arrays, element by element. The output may be either input.
#ifndef QUERN_UKERNELS_F32_VBINARY_BINARY_H
#define QUERN_UKERNELS_F32_VBINARY_BINARY_H

#include "quern/base.h"

QUERN_BEGIN_DECLARATIONS

struct quern_f32_vbinary_config {
  const char* name;
  void (*add)(size_t count, const float* a, const float* b, float* output);
  void (*multiply)(size_t count, const float* a, const float* b, float* output);
};
const struct quern_f32_vbinary_config* quern_get_f32_vbinary_config(void);
const struct quern_f32_vbinary_config* quern_list_f32_vbinary_config(size_t index);

QUERN_END_DECLARATIONS

#endif
