// One row of <quern/int8-softmax.h>. The output may be the input.
#ifndef QUERN_UKERNELS_I8_SOFTMAX_SOFTMAX_H
#define QUERN_UKERNELS_I8_SOFTMAX_SOFTMAX_H

#include <math.h>

#include "quern/int8.h"

QUERN_BEGIN_DECLARATIONS

struct quern_softmax_plan {
  // By how far a value is below the row's largest.
  uint32_t powers[256];
  struct quern_quantization output;
};

static inline void quern_plan_softmax(float input_scale, struct quern_quantization output,
                                      struct quern_softmax_plan* plan) {
  for (int below = 0; below < 256; below++) {
    plan->powers[below] = (uint32_t)lround(0x1p30 * exp(-below * (double)input_scale));
  }
  plan->output = output;
}

struct quern_i8_softmax_config {
  const char* name;
  void (*ukernel)(size_t count, const int8_t* input, int8_t* output,
                  const struct quern_softmax_plan* plan);
};
const struct quern_i8_softmax_config* quern_get_i8_softmax_config(void);
const struct quern_i8_softmax_config* quern_list_i8_softmax_config(size_t index);

QUERN_END_DECLARATIONS

#endif
