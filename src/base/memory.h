// The library's only allocator.
#ifndef QUERN_BASE_MEMORY_H
#define QUERN_BASE_MEMORY_H

#include <stddef.h>

#define QUERN_CACHE_LINE 64

// Room for `count` elements, aligned to a cache line and not cleared. NULL if there is none.
void* quern_allocate(size_t count, size_t element_size);

void quern_free(void* memory);

#endif
