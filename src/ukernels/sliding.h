// One axis of a box of outputs, for the kernels that see the padding. Steps are in bytes.
#ifndef QUERN_UKERNELS_SLIDING_H
#define QUERN_UKERNELS_SLIDING_H

#include <stddef.h>

struct quern_sliding_axis {
  // Of outputs.
  size_t count;
  // Where the first output's first tap falls. Before the input it wraps around, so every position
  // on the padding is `size` or more.
  size_t start;
  size_t size;
  size_t kernel, stride, dilation;
  size_t input_step, output_step, addend_step;
};

#endif
