// The opaque memory that callers give to public kernels. It may start anywhere, so it has room to
// start on a cache line.
#ifndef QUERN_UKERNELS_PLANS_H
#define QUERN_UKERNELS_PLANS_H

#include "src/base/memory.h"
#include "src/base/sizes.h"

static inline size_t quern_opaque_size(size_t size) { return size_add(size, QUERN_CACHE_LINE - 1); }

static inline void* quern_opaque_start(const void* memory) {
  return (char*)memory + -(uintptr_t)memory % QUERN_CACHE_LINE;
}

#endif
