// Copies pixels from one layout to another.
#ifndef QUERN_OPS_IMAGE_PIXEL_BLOCK_H
#define QUERN_OPS_IMAGE_PIXEL_BLOCK_H

#include "src/ukernels/elementwise/f32_transpose/transpose.h"

// Pixels of one row of a view, or of a tile. Strides are in bytes.
struct block {
  char* data;
  ptrdiff_t element_size;
  ptrdiff_t column_stride;
  ptrdiff_t channel_stride;
};

// Copies pixels [first, last). The two have one element size.
void quern_copy_block(const struct quern_f32_transpose_config* transpose, size_t first, size_t last,
                      size_t channels, const struct block* from, const struct block* to);

#endif
