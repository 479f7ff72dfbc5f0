// The geometry and the weights of a resize along one axis, as Pillow or OpenCV computes them.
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
  // Covers the kept pixels alone. Its taps are 0 if the size does not change, and for OpenCV.
  struct quern_resize_windows windows;
};

// An output of OpenCV's is an input, blended with some 256ths of the next.
struct quern_resize_sample {
  size_t index;
  uint8_t next_weight;
};

static inline bool quern_is_opencv_interpolation(enum quern_interpolation interpolation) {
  return interpolation == quern_interpolation_opencv_bilinear ||
         interpolation == quern_interpolation_opencv_nearest;
}

// Both indices count from the start of the whole axis.
struct quern_resize_sample quern_sample_resize_axis(const struct quern_resize_axis* axis,
                                                    size_t output);

// Centres `resized_size` pixels on `output_size`. Sets only the counts of the windows.
struct quern_resize_axis quern_measure_resize_axis(enum quern_interpolation interpolation,
                                                   bool horizontal, size_t input_size,
                                                   size_t resized_size, size_t output_size);

// Takes the windows and their weights from `tables`, and fills them in if it has memory.
void quern_weigh_resize_axis(const struct quern_u8_resize_config* kernels,
                             struct quern_resize_axis* axis, struct quern_scratch* tables);

#endif
