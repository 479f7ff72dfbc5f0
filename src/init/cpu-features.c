#include "src/init/cpu-features.h"

#include "src/base/platform.h"

#if QUERN_ARCH_X86_64
#include <cpuid.h>

// 0 for a leaf that the CPU lacks.
static uint32_t read_cpuid(uint32_t leaf, uint32_t subleaf, uint32_t word) {
  unsigned words[4] = {0};
  (void)__get_cpuid_count(leaf, subleaf, &words[0], &words[1], &words[2], &words[3]);
  return words[word];
}

static uint32_t read_xcr0(void) {
  uint32_t low = 0;
  // Without OSXSAVE the instruction faults.
  if (read_cpuid(1, 0, quern_ecx) & bit_OSXSAVE) {
    __asm__ volatile("xgetbv" : "=a"(low) : "c"(0) : "edx");
  }
  return low;
}

static bool confirm(const struct quern_feature_source* source, bool reported) {
  (void)reported;
  return (read_cpuid(source->leaf, source->subleaf, source->word) >> source->bit & 1) != 0 &&
         (read_xcr0() & source->xcr0) == source->xcr0;
}

bool quern_is_intel(void) { return read_cpuid(0, 0, quern_ebx) == signature_INTEL_ebx; }
#else
static bool confirm(const struct quern_feature_source* source, bool reported) {
  uint64_t hwcaps[2];
  if (!quern_platform_read_hwcaps(hwcaps)) {
    return reported;
  }
  return (hwcaps[source->word] >> source->bit & 1) != 0;
}

bool quern_is_intel(void) { return false; }
#endif

// cpuinfo's answers are inline reads of a struct whose layout differs between its versions, and a
// program may link another version than Quern was compiled with. It can then be wrong either way,
// so its answer stands only where neither the CPU nor the system has one.
uint32_t quern_read_features(bool has_cpuinfo) {
  uint32_t features = QUERN_BASELINE_FEATURES;
  for (const struct quern_feature_source* each = quern_feature_sources; each->feature != 0;
       each++) {
    const bool reported = has_cpuinfo && each->cpuinfo_has != NULL && each->cpuinfo_has();
    features |= confirm(each, reported) ? each->feature : 0;
  }
  return features;
}
