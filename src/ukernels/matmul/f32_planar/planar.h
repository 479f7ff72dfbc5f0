// Convolution of channels that each lie in a plane of their own. For each group, output and
// position p:
//
//   output[p] = clamp(bias + Σ weights[input][tap] · input[p + offsets[tap]], min, max)
//
// The sum is taken in that order, and NaN stays NaN. Steps are in floats.
#ifndef QUERN_UKERNELS_F32_PLANAR_PLANAR_H
#define QUERN_UKERNELS_F32_PLANAR_PLANAR_H

#include "quern/base.h"

QUERN_BEGIN_DECLARATIONS

struct quern_f32_planes {
  // The last two are of one group.
  size_t groups, inputs, outputs;
  // The kernel may round them up to a multiple of its config's `positions`.
  size_t positions;
  size_t taps;
  const uint16_t* offsets;
  const float* input;
  size_t input_step;
  // [group][output][input][tap], and [group][output] or NULL.
  const float *weights, *bias;
  float min, max;
  float* output;
  size_t output_step;
};

struct quern_f32_planar_config {
  const char* name;
  void (*ukernel)(const struct quern_f32_planes* planes);
  size_t lanes, positions;
};
const struct quern_f32_planar_config* quern_get_f32_planar_config(void);
const struct quern_f32_planar_config* quern_list_f32_planar_config(size_t index);

QUERN_END_DECLARATIONS

#endif
