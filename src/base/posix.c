// Linux, Android, macOS, and any other system with POSIX threads.

// For madvise, posix_memalign and O_CLOEXEC.
#define _DEFAULT_SOURCE

#include "src/base/platform.h"

#if (defined(__unix__) || defined(__APPLE__)) && !defined(__wasm__)
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#if defined(__linux__)
#include <sys/auxv.h>
#elif defined(__APPLE__)
#include <sys/sysctl.h>
#endif

void quern_platform_once(void (*initialize)(void)) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, initialize);
}

size_t quern_platform_huge_page_size(void) {
#if defined(MADV_HUGEPAGE)
  return (size_t)2 << 20;
#else
  return 0;
#endif
}

void* quern_platform_allocate(size_t size, size_t alignment) {
  void* memory = NULL;
  // Android has no aligned_alloc before version 9.
  if (posix_memalign(&memory, alignment, size) != 0) {
    return NULL;
  }
#if defined(MADV_HUGEPAGE)
  if (alignment == quern_platform_huge_page_size()) {
    (void)madvise(memory, size, MADV_HUGEPAGE);
  }
#endif
  return memory;
}

void quern_platform_free(void* memory) { free(memory); }

const char* quern_platform_environment(const char* name) { return getenv(name); }

#if defined(__linux__)
bool quern_platform_can_run_cpuinfo(void) {
  static const char* const paths[] = {
    "/proc/cpuinfo",
#if !defined(__x86_64__)
    "/sys/devices/system/cpu/possible",
    "/sys/devices/system/cpu/present",
#endif
  };
  for (size_t i = 0; i < sizeof paths / sizeof paths[0]; i++) {
    const int file = open(paths[i], O_RDONLY | O_CLOEXEC);
    if (file < 0) {
      return false;
    }
    close(file);
  }
  return true;
}

bool quern_platform_read_hwcaps(uint64_t hwcaps[2]) {
  hwcaps[0] = getauxval(AT_HWCAP);
  hwcaps[1] = getauxval(AT_HWCAP2);
  return true;
}
#else
bool quern_platform_can_run_cpuinfo(void) { return true; }

#if defined(__APPLE__)
static bool has_feature(const char* name) {
  int value = 0;
  size_t size = sizeof value;
  return sysctlbyname(name, &value, &size, NULL, 0) == 0 && value != 0;
}

bool quern_platform_read_hwcaps(uint64_t hwcaps[2]) {
  hwcaps[0] = has_feature("hw.optional.arm.FEAT_DotProd") ? QUERN_HWCAP_DOTPROD : 0;
  hwcaps[1] = has_feature("hw.optional.arm.FEAT_I8MM") ? QUERN_HWCAP2_I8MM : 0;
  return true;
}
#else
bool quern_platform_read_hwcaps(uint64_t hwcaps[2]) {
  (void)hwcaps;
  return false;
}
#endif
#endif

#endif
