// The kernels that slide a window over an NHWC image. They know nothing of padding: the caller cuts
// the output into regions, in each of which every pixel sees the same taps.
//
// Each stores clamp(result + bias + addend), where NaN stays NaN. The addend may be the output.
#ifndef QUERN_UKERNELS_WINDOW_H
#define QUERN_UKERNELS_WINDOW_H

#include "quern/base.h"

QUERN_BEGIN_DECLARATIONS

struct quern_pixel_axis {
  size_t count;
  size_t input_step;
  // Of the addend too.
  size_t output_step;
};

struct quern_tap_axis {
  size_t count;
  size_t input_step;
  size_t weight_step;
};

struct quern_window_region {
  struct quern_pixel_axis images, rows, columns;
  struct quern_tap_axis tap_rows, tap_columns;
  // Consecutive inputs in one tap. Only f32_igemm reads it.
  size_t depth;
  // Outputs in one pixel.
  size_t channels;
  const float* input;
  const float* weights;
  // Each of these two may be NULL.
  const float* bias;
  const float* addend;
  float* output;
  float min;
  float max;
};

typedef void (*quern_window_ukernel_fn)(const struct quern_window_region* region);

// `pixels` and `channels` are the register tile. Each row of weights is padded to whole vectors.
#define QUERN_WINDOW_FAMILY(family)                                        \
  struct quern_##family##_config {                                         \
    const char* name;                                                      \
    quern_window_ukernel_fn ukernel;                                       \
    size_t pixels;                                                         \
    size_t channels;                                                       \
    size_t lanes;                                                          \
  };                                                                       \
  const struct quern_##family##_config* quern_get_##family##_config(void); \
  const struct quern_##family##_config* quern_list_##family##_config(size_t index)

// A matrix product over each tap's `depth` inputs, for at most config->channels outputs. A tap's
// weights are `depth` rows.
QUERN_WINDOW_FAMILY(f32_igemm);
// Each channel times its own weight. A tap's weights are one row.
QUERN_WINDOW_FAMILY(f32_dwconv);
// The largest tap, or NaN if any is. No taps give −Inf.
QUERN_WINDOW_FAMILY(f32_maxpool);
// The mean of the taps, summed row by row.
QUERN_WINDOW_FAMILY(f32_avgpool);

QUERN_END_DECLARATIONS

#endif
