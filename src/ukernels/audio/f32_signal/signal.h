// The small steps around the transforms. An output may be an input of its own type, except in
// `emphasize`.
#ifndef QUERN_UKERNELS_F32_SIGNAL_SIGNAL_H
#define QUERN_UKERNELS_F32_SIGNAL_SIGNAL_H

#include "quern/base.h"

QUERN_BEGIN_DECLARATIONS

struct quern_f32_signal_config {
  const char* name;
  void (*from_i16)(size_t count, const int16_t* input, float scale, float* output);
  void (*from_f16)(size_t count, const uint16_t* input, float* output);
  void (*add)(size_t count, const float* a, const float* b, float* output);
  void (*multiply)(size_t count, const float* a, const float* b, float* output);
  float (*sum)(size_t count, const float* input);
  // With x = input − mean: output[n] = x[n] − coefficient · x[n − 1], where x[−1] = x[0].
  void (*emphasize)(size_t count, const float* input, float mean, float coefficient, float* output);
  // The largest finite value, or −Inf.
  float (*peak)(size_t count, const float* input);
  // (max(input, least) + offset) · scale. NaN stays NaN.
  void (*clamp)(size_t count, const float* input, float least, float offset, float scale,
                float* output);
};
const struct quern_f32_signal_config* quern_get_f32_signal_config(void);
const struct quern_f32_signal_config* quern_list_f32_signal_config(size_t index);

QUERN_END_DECLARATIONS

#endif
