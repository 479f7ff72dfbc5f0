// Lays arrays out in a workspace. The same code measures the layout when it is given no memory.
#ifndef QUERN_OPS_IMAGE_SCRATCH_H
#define QUERN_OPS_IMAGE_SCRATCH_H

#include "src/base/sizes.h"
#include "src/ops/common/memory.h"

struct quern_scratch {
  char* memory;
  // The bytes taken so far. It saturates.
  size_t size;
};

// Each array starts on a cache line.
static inline void* quern_carve(struct quern_scratch* scratch, size_t count, size_t element_size) {
  char* array = scratch->memory != NULL ? scratch->memory + scratch->size : NULL;
  scratch->size =
      size_add(scratch->size, size_round_up(size_mul(count, element_size), QUERN_CACHE_LINE));
  return array;
}

// A stride in bytes for rows that are in use together. An odd number of cache lines spreads them
// over the cache's sets.
static inline size_t quern_spread_stride(size_t row_size) {
  return (size_divide_up(row_size, QUERN_CACHE_LINE) | 1) * QUERN_CACHE_LINE;
}

#endif
