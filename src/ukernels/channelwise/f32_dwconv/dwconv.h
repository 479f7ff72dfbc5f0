// Depthwise or grouped convolution of a box of outputs in one NHWC image. A sum starts from the
// bias, and takes its weights in their packed order. Taps on the padding are skipped.
#ifndef QUERN_UKERNELS_F32_DWCONV_DWCONV_H
#define QUERN_UKERNELS_F32_DWCONV_DWCONV_H

#include <stdbool.h>

#include "quern/base.h"
#include "src/ukernels/epilogue.h"
#include "src/ukernels/sliding.h"

QUERN_BEGIN_DECLARATIONS

struct quern_f32_dwconv_box {
  struct quern_sliding_axis y, x;
  // Of the output: at least `lanes`. A last vector that they do not fill overlaps the one before.
  size_t channels;
  // f32_dwconv needs both to be 1, and f32_gconv needs the outputs to be whole vectors.
  size_t group_inputs, group_outputs;
  // The image's first pixel.
  const float* input;
  // [vector][row of taps][input][column of taps][lanes].
  const float* weights;
  // The box's first pixel, as the epilogue's addend is.
  float* output;
  struct quern_epilogue epilogue;
  // Whether the image is too large to be in a near cache. It changes no bit.
  bool streams;
};

struct quern_f32_dwconv_config {
  const char* name;
  void (*ukernel)(const struct quern_f32_dwconv_box* box);
  size_t lanes;
};
const struct quern_f32_dwconv_config* quern_get_f32_dwconv_config(void);
const struct quern_f32_dwconv_config* quern_list_f32_dwconv_config(size_t index);
const struct quern_f32_dwconv_config* quern_get_f32_gconv_config(void);
const struct quern_f32_dwconv_config* quern_list_f32_gconv_config(size_t index);

// From OIHW.
static inline void quern_pack_f32_dwconv(size_t lanes, size_t channels, size_t inputs, size_t rows,
                                         size_t columns, const float* weights, float* packed) {
  const size_t count = inputs * rows * columns;
  for (size_t c = 0; c < channels; c += lanes) {
    const float* first = weights + (c + lanes <= channels ? c : channels - lanes) * count;
    for (size_t line = 0; line < rows * inputs; line++) {
      const float* taps = first + (line % inputs * rows + line / inputs) * columns;
      for (size_t x = 0; x < columns; x++) {
        for (size_t lane = 0; lane < lanes; lane++) {
          *packed++ = taps[lane * count + x];
        }
      }
    }
  }
}

QUERN_END_DECLARATIONS

#endif
