// Windows 7 and later.
#define _CRT_SECURE_NO_WARNINGS  // For getenv.

#include "src/base/platform.h"

#if defined(_WIN32)
#include <malloc.h>
#include <stdlib.h>
#include <windows.h>

void quern_platform_once(void (*initialize)(void)) {
  static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
  BOOL is_first = FALSE;
  if (InitOnceBeginInitialize(&once, 0, &is_first, NULL) && is_first) {
    initialize();
    InitOnceComplete(&once, 0, NULL);
  }
}

void* quern_platform_allocate(size_t size, size_t alignment) {
  return _aligned_malloc(size, alignment);
}

void quern_platform_free(void* memory) { _aligned_free(memory); }

// Large pages need a privilege that programs rarely have.
size_t quern_platform_huge_page_size(void) { return 0; }

const char* quern_platform_environment(const char* name) { return getenv(name); }

bool quern_platform_can_run_cpuinfo(void) { return true; }

bool quern_platform_read_hwcaps(uint64_t hwcaps[2]) {
  // PF_ARM_V82_DP_INSTRUCTIONS_AVAILABLE and PF_ARM_V82_I8MM_INSTRUCTIONS_AVAILABLE, which older
  // headers lack.
  enum { dotprod = 43, i8mm = 66 };
  hwcaps[0] = IsProcessorFeaturePresent(dotprod) ? QUERN_HWCAP_DOTPROD : 0;
  hwcaps[1] = IsProcessorFeaturePresent(i8mm) ? QUERN_HWCAP2_I8MM : 0;
  return true;
}

#endif
