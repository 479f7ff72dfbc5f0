// The whole of an f32 epilogue, for sums that another kernel left in the cache. Only this family
// holds the activations' code, and other kernels reach it through their epilogue's `activate`.
#ifndef QUERN_UKERNELS_F32_ACTIVATION_ACTIVATION_H
#define QUERN_UKERNELS_F32_ACTIVATION_ACTIVATION_H

#include "quern/base.h"
#include "src/ukernels/epilogue.h"

QUERN_BEGIN_DECLARATIONS

struct quern_f32_activation_config {
  const char* name;
  quern_activate_fn ukernel;
};
const struct quern_f32_activation_config* quern_get_f32_activation_config(void);
const struct quern_f32_activation_config* quern_list_f32_activation_config(size_t index);

QUERN_END_DECLARATIONS

#endif
