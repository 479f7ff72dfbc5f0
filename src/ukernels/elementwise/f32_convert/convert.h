// output = cast(f32(input)·scale + offset), with f32 on at least one side. <quern/convert.h>
// defines the casts. The output may be the input if their elements have one size.
#ifndef QUERN_UKERNELS_F32_CONVERT_CONVERT_H
#define QUERN_UKERNELS_F32_CONVERT_CONVERT_H

#include <stdbool.h>

#include "quern/base.h"

// No variant's tile is larger.
#define QUERN_CONVERT_MAX_TILE 64

QUERN_BEGIN_DECLARATIONS

struct quern_scaling {
  // Element i takes entry i mod period. The period is at least QUERN_CONVERT_MAX_TILE, and the
  // arrays repeat for that many entries beyond it. With a period of 0, entry 0 serves all.
  const float* scale;
  const float* offset;
  size_t period;
  // Integers round to nearest-even, and otherwise toward zero.
  bool nearest;
};

// The floats that the patterns of at least one channel take, saturating.
size_t quern_count_scaling_floats(size_t channels);

// Fills `patterns`, which the result points into. NULL means scales of 1, or offsets of 0.
struct quern_scaling quern_make_scaling(size_t channels, const float* scales, const float* offsets,
                                        bool nearest, float* patterns);

// Changes no value: adding −0 keeps the sign of a zero.
static inline const struct quern_scaling* quern_no_scaling(void) {
  static const float one = 1.0f;
  static const float zero = -0.0f;
  static const struct quern_scaling none = {&one, &zero, 0, true};
  return &none;
}

typedef void (*quern_f32_convert_ukernel_fn)(size_t count, const void* input, void* output,
                                             const struct quern_scaling* scaling);

struct quern_f32_convert_config {
  const char* name;
  // By quern_type.
  quern_f32_convert_ukernel_fn to_f32[quern_type_f32 + 1];
  quern_f32_convert_ukernel_fn from_f32[quern_type_f32 + 1];
};
const struct quern_f32_convert_config* quern_get_f32_convert_config(void);
const struct quern_f32_convert_config* quern_list_f32_convert_config(size_t index);

QUERN_END_DECLARATIONS

#endif
