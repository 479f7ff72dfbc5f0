// A program may link a cpuinfo whose structs are laid out unlike those compiled here. So this
// follows no pointer in them, and believes only values that make sense together.
#include "src/init/cpu.h"

#include <cpuinfo.h>
#include <string.h>

#include "src/base/platform.h"
#include "src/init/cpu-features.h"

enum {
  default_l2_size = 512 << 10,
  smallest_l2_size = 32 << 10,
  largest_l2_size = 256 << 20,
};

static bool is_within(uint32_t value, uint32_t low, uint32_t high) {
  return low <= value && value <= high;
}

// The first core's share of its L2 cache. That core's hyperthreads count as one.
static size_t read_l2_size(void) {
  const struct cpuinfo_cache* cache = cpuinfo_get_l2_cache(0);
  const struct cpuinfo_core* core = cpuinfo_get_core(0);
  if (cache == NULL || core == NULL || cache->processor_start != 0 || core->processor_start != 0 ||
      !is_within(cache->size, smallest_l2_size, largest_l2_size) ||
      !is_within(cache->line_size, 16, 512) ||
      !is_within(cache->processor_count, 1, cpuinfo_get_processors_count()) ||
      !is_within(core->processor_count, 1, cpuinfo_get_processors_count())) {
    return default_l2_size;
  }
  const uint32_t cores = cache->processor_count / core->processor_count;
  const uint32_t share = cores > 1 ? cache->size / cores : cache->size;
  // Less is a hypervisor's claim that all its cores share one cache.
  return share >= smallest_l2_size ? share : default_l2_size;
}

static void read_name(struct quern_cpu* cpu) {
  const struct cpuinfo_package* package = cpuinfo_get_package(0);
  size_t length = 0;
  for (; package != NULL && length < sizeof package->name && length + 1 < sizeof cpu->name &&
         package->name[length] != '\0';
       length++) {
    if (!is_within((unsigned char)package->name[length], ' ', '~')) {
      return;
    }
  }
  if (length != 0) {
    memcpy(cpu->name, package->name, length);
    cpu->name[length] = '\0';
  }
}

void quern_read_cpu(struct quern_cpu* cpu) {
  const bool has_cpuinfo = quern_platform_can_run_cpuinfo() && cpuinfo_initialize();
  const uint32_t features = quern_read_features(has_cpuinfo);
  *cpu = (struct quern_cpu){
      .name = "unknown",
      .features = features,
      .l2_size = has_cpuinfo ? read_l2_size() : default_l2_size,
      .is_intel_server = (features & QUERN_FEATURE_AVX512F) != 0 && quern_is_intel(),
  };
  if (has_cpuinfo) {
    read_name(cpu);
  }
}
