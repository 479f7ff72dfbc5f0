// Moves the elements of pixels about. No buffer may overlap another.
#ifndef QUERN_UKERNELS_INTERLEAVE_INTERLEAVE_H
#define QUERN_UKERNELS_INTERLEAVE_INTERLEAVE_H

#include "quern/base.h"

#define QUERN_MAX_INTERLEAVED 4

QUERN_BEGIN_DECLARATIONS

struct quern_interleave_config {
  const char* name;
  // Between one interleaved row of `count` pixels and a row for each of its 2 to 4 channels.
  // Elements have 1, 2 or 4 bytes. Channel c's row starts c·plane_stride bytes after `planes`.
  void (*split)(size_t count, size_t channels, size_t element_size, const void* pixels,
                void* planes, ptrdiff_t plane_stride);
  void (*merge)(size_t count, size_t channels, size_t element_size, void* pixels,
                const void* planes, ptrdiff_t plane_stride);
  // Column x of the input's bytes becomes row x of the output.
  void (*transpose)(size_t rows, size_t columns, const uint8_t* input, size_t input_stride,
                    uint8_t* output, size_t output_stride);
  void (*reverse)(size_t count, const uint8_t* input, uint8_t* output);
};
const struct quern_interleave_config* quern_get_interleave_config(void);
const struct quern_interleave_config* quern_list_interleave_config(size_t index);

QUERN_END_DECLARATIONS

#endif
