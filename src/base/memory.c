// These two have a file to themselves, so that the linker's --wrap can show tests every call.
#include "src/base/memory.h"

#include "src/base/platform.h"
#include "src/base/sizes.h"

void* quern_allocate(size_t count, size_t element_size) {
  if (!size_fits(count, element_size)) {
    return NULL;
  }
  const size_t size = size_max(count * element_size, 1);
  // Large weights are read straight through, and with small pages the TLB would limit that.
  const size_t huge_page = quern_platform_huge_page_size();
  const size_t alignment = huge_page != 0 && size >= huge_page ? huge_page : QUERN_CACHE_LINE;
  return quern_platform_allocate(size_round_up(size, alignment), alignment);
}

void quern_free(void* memory) { quern_platform_free(memory); }
