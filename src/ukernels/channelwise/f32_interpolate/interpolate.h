// Makes each output pixel from one or two pixels of an input, which it may not overlap.
#ifndef QUERN_UKERNELS_F32_INTERPOLATE_INTERPOLATE_H
#define QUERN_UKERNELS_F32_INTERPOLATE_INTERPOLATE_H

#include "quern/base.h"

QUERN_BEGIN_DECLARATIONS

// Where an output's two neighbours start in the input, in elements, and what each weighs.
struct quern_neighbours {
  size_t first, second;
  float first_weight, second_weight;
};

// There is at least one channel.
typedef void (*quern_f32_interpolate_fn)(size_t pixels, size_t channels, const float* input,
                                         const struct quern_neighbours* neighbours, float* output,
                                         size_t output_stride);

struct quern_f32_interpolate_config {
  const char* name;
  // Copies the first neighbour.
  quern_f32_interpolate_fn pick;
  quern_f32_interpolate_fn blend;
};
const struct quern_f32_interpolate_config* quern_get_f32_interpolate_config(void);
const struct quern_f32_interpolate_config* quern_list_f32_interpolate_config(size_t index);

QUERN_END_DECLARATIONS

#endif
