// Copies windows of an image out as the rows of a matrix, padding included. It serves the formats
// whose inputs must be prepared anyway, and spares them any case at the borders.
#ifndef QUERN_OPS_NN_GATHER_H
#define QUERN_OPS_NN_GATHER_H

#include "src/ops/nn/geometry.h"

struct quern_gather {
  const struct quern_geometry* geometry;
  const char* image;
  // The part of each pixel to copy, in bytes.
  size_t offset, size;
  unsigned char padding;
};

// From one row to the next, for windows of `size` bytes. The bytes after a window may hold
// anything.
static inline size_t quern_gathered_step(size_t size) { return size_round_up(size + 15, 16); }

// Each row is [tap row][tap column][byte].
void quern_gather_windows(const struct quern_gather* gather, struct quern_range pixels, char* rows);

#endif
