// Widens 16-bit samples to f32. The output may not overlap the input.
#ifndef QUERN_UKERNELS_F32_WIDEN_WIDEN_H
#define QUERN_UKERNELS_F32_WIDEN_WIDEN_H

#include "quern/base.h"

QUERN_BEGIN_DECLARATIONS

struct quern_f32_widen_config {
  const char* name;
  void (*from_i16)(size_t count, const int16_t* input, float scale, float* output);
  // Exact.
  void (*from_f16)(size_t count, const uint16_t* input, float* output);
};
const struct quern_f32_widen_config* quern_get_f32_widen_config(void);
const struct quern_f32_widen_config* quern_list_f32_widen_config(size_t index);

QUERN_END_DECLARATIONS

#endif
