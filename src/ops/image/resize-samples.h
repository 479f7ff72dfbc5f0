// OpenCV's resize, in which an output is one input pixel, or a blend of the four around it.
#ifndef QUERN_OPS_IMAGE_RESIZE_SAMPLES_H
#define QUERN_OPS_IMAGE_RESIZE_SAMPLES_H

#include "src/ops/image/image-reader.h"
#include "src/ops/image/resize-axis.h"

// What takes an input row to the pixels on the left and on the right of each output.
struct quern_sample_tables {
  // The left and the right. The right has no parts if its weights are all 0.
  struct quern_gather sides[2];
  // For each output byte. NULL for the nearest pixel.
  const uint8_t* right_weights;
};

struct quern_sampler {
  const struct quern_u8_resize_config* kernels;
  const struct quern_resize_axis* rows;
  const struct quern_sample_tables* tables;
  // The bytes of a row.
  size_t input_size;
  size_t output_size;
  // The sides of input row y are in slot y mod 2, if the slot's entry in `held` is y.
  size_t held[2];
  uint8_t* sides[2][2];
};

// Takes the tables from `memory`, and fills them in if it has any.
void quern_make_sample_tables(const struct quern_resize_axis* columns, size_t channels,
                              struct quern_scratch* memory, struct quern_sample_tables* tables);

// The caller has set the fields up to the sizes. With no memory, it only measures the scratch.
void quern_start_sampler(struct quern_sampler* sampler, struct quern_scratch* scratch);

// Returns kept row y, which it may have written to `output`.
const uint8_t* quern_sample_row(struct quern_sampler* sampler, struct quern_image_reader* reader,
                                size_t y, uint8_t* output);

#endif
