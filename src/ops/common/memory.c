#include "src/ops/common/memory.h"

#include <stdlib.h>

#include "src/ops/common/sizes.h"

void* quern_allocate(size_t count, size_t element_size) {
  if (!size_fits(count, element_size)) {
    return NULL;
  }
  const size_t size = size_round_up(size_max(count * element_size, 1), QUERN_CACHE_LINE);
  return aligned_alloc(QUERN_CACHE_LINE, size);
}

void quern_free(void* memory) { free(memory); }
