// With x = input − mean: output[n] = x[n] − coefficient · x[n − 1], where x[−1] = x[0]. The output
// may not overlap the input.
#ifndef QUERN_UKERNELS_F32_PREEMPHASIS_PREEMPHASIS_H
#define QUERN_UKERNELS_F32_PREEMPHASIS_PREEMPHASIS_H

#include "quern/base.h"

QUERN_BEGIN_DECLARATIONS

struct quern_f32_preemphasis_config {
  const char* name;
  void (*ukernel)(size_t count, const float* input, float mean, float coefficient, float* output);
};
const struct quern_f32_preemphasis_config* quern_get_f32_preemphasis_config(void);
const struct quern_f32_preemphasis_config* quern_list_f32_preemphasis_config(size_t index);

QUERN_END_DECLARATIONS

#endif
