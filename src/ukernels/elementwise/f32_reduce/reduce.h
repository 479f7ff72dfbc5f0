// Reduces an array to one number.
#ifndef QUERN_UKERNELS_F32_REDUCE_REDUCE_H
#define QUERN_UKERNELS_F32_REDUCE_REDUCE_H

#include "quern/base.h"

QUERN_BEGIN_DECLARATIONS

struct quern_f32_reduce_config {
  const char* name;
  // In an order that depends on the variant.
  float (*sum)(size_t count, const float* input);
  // The largest finite value, or −Inf.
  float (*peak)(size_t count, const float* input);
};
const struct quern_f32_reduce_config* quern_get_f32_reduce_config(void);
const struct quern_f32_reduce_config* quern_list_f32_reduce_config(size_t index);

QUERN_END_DECLARATIONS

#endif
