// output[i] = scale · the sum of input[i][first] to input[i][end − 1], added in f32 in that order.
// The input is [count][channels], and may not overlap the output.
#ifndef QUERN_UKERNELS_F32_MIX_MIX_H
#define QUERN_UKERNELS_F32_MIX_MIX_H

#include "quern/base.h"

QUERN_BEGIN_DECLARATIONS

// first < end <= channels.
struct quern_mix {
  size_t channels;
  size_t first;
  size_t end;
  float scale;
};

struct quern_f32_mix_config {
  const char* name;
  void (*from_f32)(const struct quern_mix* mix, size_t count, const float* input, float* output);
  void (*from_i16)(const struct quern_mix* mix, size_t count, const int16_t* input, float* output);
};
const struct quern_f32_mix_config* quern_get_f32_mix_config(void);
const struct quern_f32_mix_config* quern_list_f32_mix_config(size_t index);

QUERN_END_DECLARATIONS

#endif
