// The checks of an int8 layer's options.
#ifndef QUERN_OPS_NN_QUANTIZATION_H
#define QUERN_OPS_NN_QUANTIZATION_H

#include <float.h>
#include <stdbool.h>

#include "quern/int8.h"

static inline bool quern_is_scale(float scale) { return scale > 0 && scale <= FLT_MAX; }

static inline enum quern_status quern_check_quantization(struct quern_quantization q) {
  return quern_is_scale(q.scale) && q.zero_point >= INT8_MIN && q.zero_point <= INT8_MAX
             ? quern_status_success
             : quern_status_invalid_scale;
}

static inline enum quern_status quern_check_int8_clamp(int32_t min, int32_t max) {
  return INT8_MIN <= min && min <= max && max <= INT8_MAX ? quern_status_success
                                                          : quern_status_invalid_clamp;
}

#endif
