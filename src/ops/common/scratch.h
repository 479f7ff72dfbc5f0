// Sizes a workspace, which holds a slice of scratch for each thread, and lays arrays out in one.
#ifndef QUERN_OPS_COMMON_SCRATCH_H
#define QUERN_OPS_COMMON_SCRATCH_H

#include "quern/threads.h"
#include "src/base/memory.h"
#include "src/base/sizes.h"

// From one thread's scratch to the next one's.
static inline size_t quern_scratch_stride(size_t scratch_size) {
  return size_round_up(scratch_size, QUERN_CACHE_LINE);
}

// Where the first thread's scratch starts.
static inline char* quern_align_scratch(void* workspace) {
  return (char*)workspace + -(uintptr_t)workspace % QUERN_CACHE_LINE;
}

// The workspace that gives each of `thread_count` threads `scratch_size` bytes; 0 if they need
// none.
static inline enum quern_status quern_size_workspace(size_t scratch_size, size_t thread_count,
                                                     size_t* workspace_size) {
  if (workspace_size == NULL) {
    return quern_status_null_pointer;
  }
  if (thread_count == 0 || thread_count > QUERN_MAX_THREADS) {
    return quern_status_invalid_threads;
  }
  const size_t slices = size_mul(quern_scratch_stride(scratch_size), thread_count);
  const size_t size = slices == 0 ? 0 : size_add(slices, QUERN_CACHE_LINE - 1);
  if (!size_fits(size, 1)) {
    return quern_status_size_overflow;
  }
  *workspace_size = size;
  return quern_status_success;
}

// Arrays carved one after another. With no memory, the same code measures their layout.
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
