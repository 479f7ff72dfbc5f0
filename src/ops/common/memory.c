// For madvise.
#define _DEFAULT_SOURCE  // NOLINT(bugprone-reserved-identifier)

#include "src/ops/common/memory.h"

#include <stdlib.h>
#if defined(__linux__)
#include <sys/mman.h>
#endif

#include "src/base/sizes.h"

enum { huge_page_size = 2 << 20 };

void* quern_allocate(size_t count, size_t element_size) {
  if (!size_fits(count, element_size)) {
    return NULL;
  }
  const size_t size = size_max(count * element_size, 1);
  const size_t alignment = size >= huge_page_size ? huge_page_size : QUERN_CACHE_LINE;
  void* memory = aligned_alloc(alignment, size_round_up(size, alignment));
#if defined(MADV_HUGEPAGE)
  // Large weights are read straight through, and with small pages the TLB would limit that.
  if (memory != NULL && alignment == huge_page_size) {
    (void)madvise(memory, size_round_up(size, alignment), MADV_HUGEPAGE);
  }
#endif
  return memory;
}

void quern_free(void* memory) { free(memory); }
