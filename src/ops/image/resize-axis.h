// The geometry and the weights of a resize along one axis, as Pillow computes them.
#ifndef QUERN_OPS_IMAGE_RESIZE_AXIS_H
#define QUERN_OPS_IMAGE_RESIZE_AXIS_H

#include "quern/resize.h"
#include "src/ops/common/scratch.h"
#include "src/ukernels/image/u8_resize/resize.h"

struct quern_resize_axis {
  enum quern_interpolation interpolation;
  // The horizontal pass takes inputs in pairs, so its windows start at even ones.
  bool horizontal;
  size_t input_size;
  size_t resized_size;
  // The resized pixels that are kept start at first_kept, and go to the output from first_output.
  size_t first_kept;
  size_t first_output;
  // The windows count their inputs from here.
  size_t first_input;
  // Covers the kept pixels alone. Its taps are 0 if the size does not change.
  struct quern_resize_windows windows;
};

// Centres `resized_size` pixels on `output_size`. Leaves the windows without starts and weights.
struct quern_resize_axis quern_measure_resize_axis(enum quern_interpolation interpolation,
                                                   bool horizontal, size_t input_size,
                                                   size_t resized_size, size_t output_size);

// Takes the starts and the weights from `tables`, and fills them in if it has memory.
void quern_weigh_resize_axis(const struct quern_u8_resize_config* kernels,
                             struct quern_resize_axis* axis, struct quern_scratch* tables);

#endif
