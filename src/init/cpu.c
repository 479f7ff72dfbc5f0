#include "src/init/cpu.h"

#include <cpuinfo.h>
#include <stdbool.h>
#include <stdio.h>

#include "src/base/platform.h"
#include "src/init/select.h"

static uint32_t read_features(void) {
  // cpuinfo also checks that the operating system saves the wider registers.
  return (cpuinfo_has_x86_sse4_1() ? QUERN_FEATURE_SSE41 : 0) |
         (cpuinfo_has_x86_avx2() ? QUERN_FEATURE_AVX2 : 0) |
         (cpuinfo_has_x86_fma3() ? QUERN_FEATURE_FMA : 0) |
         (cpuinfo_has_x86_f16c() ? QUERN_FEATURE_F16C : 0) |
         (cpuinfo_has_x86_avx512f() ? QUERN_FEATURE_AVX512F : 0) |
         (cpuinfo_has_x86_avx512cd() ? QUERN_FEATURE_AVX512CD : 0) |
         (cpuinfo_has_x86_avx512bw() ? QUERN_FEATURE_AVX512BW : 0) |
         (cpuinfo_has_x86_avx512dq() ? QUERN_FEATURE_AVX512DQ : 0) |
         (cpuinfo_has_x86_avx512vl() ? QUERN_FEATURE_AVX512VL : 0) |
         (cpuinfo_has_x86_avx512vnni() ? QUERN_FEATURE_AVX512VNNI : 0) |
         (cpuinfo_has_x86_avx512vbmi() ? QUERN_FEATURE_AVX512VBMI : 0);
}

static void read_cache_size(const struct cpuinfo_cache* cache, size_t* size) {
  if (cache != NULL && cache->size != 0) {
    *size = cache->size;
  }
}

void quern_read_cpu(struct quern_cpu* cpu) {
  *cpu = (struct quern_cpu){
      .name = "unknown",
      .features = QUERN_BASELINE_FEATURES,
      .l1_size = (size_t)32 * 1024,
      .l2_size = (size_t)512 * 1024,
  };
  if (!quern_platform_can_run_cpuinfo() || !cpuinfo_initialize()) {
    return;
  }
  cpu->features |= read_features();
  read_cache_size(cpuinfo_get_l1d_cache(0), &cpu->l1_size);
  read_cache_size(cpuinfo_get_l2_cache(0), &cpu->l2_size);
  const struct cpuinfo_core* core = cpuinfo_get_core(0);
  cpu->is_intel_server =
      core != NULL && core->vendor == cpuinfo_vendor_intel && cpuinfo_has_x86_avx512f();
  const struct cpuinfo_package* package = cpuinfo_get_package(0);
  if (package != NULL && package->name[0] != '\0') {
    (void)snprintf(cpu->name, sizeof cpu->name, "%s", package->name);
  }
}
