// A program may link a cpuinfo whose structs are laid out unlike those compiled here. So this
// follows no pointer in them, and believes only values that make sense together.
#include "src/init/describe.h"

#if !defined(QUERN_WITHOUT_CPUINFO)
#include <cpuinfo.h>
#include <string.h>

#include "src/base/platform.h"

static bool is_within(uint32_t value, uint32_t low, uint32_t high) {
  return low <= value && value <= high;
}

// The first core's share of its L2 cache. That core's hyperthreads count as one. 0 if
// unknown.
static size_t read_l2_size(void) {
  const struct cpuinfo_cache* cache = cpuinfo_get_l2_cache(0);
  const struct cpuinfo_core* core = cpuinfo_get_core(0);
  if (cache == NULL || core == NULL || cache->processor_start != 0 || core->processor_start != 0 ||
      !is_within(cache->size, quern_smallest_l2_size, quern_largest_l2_size) ||
      !is_within(cache->line_size, 16, 512) ||
      !is_within(cache->processor_count, 1, cpuinfo_get_processors_count()) ||
      !is_within(core->processor_count, 1, cpuinfo_get_processors_count())) {
    return 0;
  }
  const uint32_t cores = cache->processor_count / core->processor_count;
  const uint32_t share = cores > 1 ? cache->size / cores : cache->size;
  // Less is a hypervisor's claim that all its cores share one cache.
  return share >= quern_smallest_l2_size ? share : 0;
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

bool quern_describe_cpu(struct quern_cpu* cpu) {
  if (!quern_platform_can_run_cpuinfo() || !cpuinfo_initialize()) {
    return false;
  }
  cpu->l2_size = read_l2_size();
  read_name(cpu);
  return true;
}

#endif
