// output = (max(input, least) + offset) · scale. NaN stays NaN. The output may be the input.
#ifndef QUERN_UKERNELS_F32_RESCALE_RESCALE_H
#define QUERN_UKERNELS_F32_RESCALE_RESCALE_H

#include "quern/base.h"

QUERN_BEGIN_DECLARATIONS

struct quern_f32_rescale_config {
  const char* name;
  void (*ukernel)(size_t count, const float* input, float least, float offset, float scale,
                  float* output);
};
const struct quern_f32_rescale_config* quern_get_f32_rescale_config(void);
const struct quern_f32_rescale_config* quern_list_f32_rescale_config(size_t index);

QUERN_END_DECLARATIONS

#endif
