// Moves `count` pixels of 2 to 4 channels between one interleaved row and a row for each channel.
// Elements have 1, 2 or 4 bytes. No buffer may overlap another.
#ifndef QUERN_UKERNELS_INTERLEAVE_INTERLEAVE_H
#define QUERN_UKERNELS_INTERLEAVE_INTERLEAVE_H

#include "quern/base.h"

#define QUERN_MAX_INTERLEAVED 4

QUERN_BEGIN_DECLARATIONS

struct quern_interleave_config {
  const char* name;
  // Channel c's row starts c·plane_stride bytes after `planes`.
  void (*split)(size_t count, size_t channels, size_t element_size, const void* pixels,
                void* planes, ptrdiff_t plane_stride);
  void (*merge)(size_t count, size_t channels, size_t element_size, void* pixels,
                const void* planes, ptrdiff_t plane_stride);
};
const struct quern_interleave_config* quern_get_interleave_config(void);
const struct quern_interleave_config* quern_list_interleave_config(size_t index);

QUERN_END_DECLARATIONS

#endif
