// Depthwise convolution of a box of outputs in one NHWC image. A sum starts from the bias, and
// takes its taps row by row. Taps on the padding are skipped.
#ifndef QUERN_UKERNELS_F32_DWCONV_DWCONV_H
#define QUERN_UKERNELS_F32_DWCONV_DWCONV_H

#include <stdbool.h>

#include "quern/base.h"
#include "src/ukernels/epilogue.h"
#include "src/ukernels/sliding.h"

QUERN_BEGIN_DECLARATIONS

struct quern_f32_dwconv_box {
  struct quern_sliding_axis y, x;
  // At least `lanes`. Where they do not fill the last vector, it overlaps the one before.
  size_t channels;
  // The image's first pixel.
  const float* input;
  // [vector][tap][lanes].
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

// From [channel][tap].
static inline void quern_pack_f32_dwconv(size_t lanes, size_t channels, size_t taps,
                                         const float* weights, float* packed) {
  for (size_t c = 0; c < channels; c += lanes) {
    const size_t first = c + lanes <= channels ? c : channels - lanes;
    for (size_t i = 0; i < taps * lanes; i++) {
      packed[c * taps + i] = weights[(first + i % lanes) * taps + i / lanes];
    }
  }
}

QUERN_END_DECLARATIONS

#endif
