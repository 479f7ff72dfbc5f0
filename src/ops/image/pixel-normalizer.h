// Turns pixels into a model's values: steps 4 and 5 of <quern/preprocess.h>. A table for each
// channel defines the result. The vector kernels stand in for it if they match all of its entries.
#ifndef QUERN_OPS_IMAGE_PIXEL_NORMALIZER_H
#define QUERN_OPS_IMAGE_PIXEL_NORMALIZER_H

#include "quern/preprocess.h"
#include "src/ukernels/elementwise/f32_convert/convert.h"
#include "src/ukernels/image/u8_normalize/normalize.h"

// The floats of scratch that a normalizer needs.
#define QUERN_NORMALIZER_TILE (16 * (size_t)QUERN_NORMALIZE_PERIOD)

enum quern_normalizer_path {
  quern_normalizer_path_copy,
  quern_normalizer_path_kernels,
  quern_normalizer_path_table
};

// For one plane, or for interleaved channels.
struct quern_pixel_normalizer {
  struct quern_normalization normalization;
  const struct quern_u8_normalize_config* kernels;
  // From normalised f32 to the output's type. NULL for f32.
  quern_f32_convert_ukernel_fn narrow;
  float narrow_scale;
  float narrow_offset;
  enum quern_normalizer_path path;
  size_t channels;
  size_t element_size;
  // Each is 256 elements of the output's type.
  uint32_t tables[4][256];
};

// For `channels` of the output's channels, from `first`.
void quern_init_pixel_normalizer(const struct quern_preprocess_options* options, size_t first,
                                 size_t channels, struct quern_pixel_normalizer* normalizer);

void quern_normalize_pixels(const struct quern_pixel_normalizer* normalizer, size_t pixel_count,
                            const uint8_t* pixels, void* output, float* tile);

#endif
