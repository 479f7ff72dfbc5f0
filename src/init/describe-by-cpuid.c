#include "src/init/describe.h"

#if defined(QUERN_WITHOUT_CPUINFO) && defined(__x86_64__)
#include <cpuid.h>
#include <string.h>

// Intel and AMD list their caches in the same form, each in a leaf of its own. 0 if it is unknown.
static size_t read_l2_size(unsigned leaf) {
  unsigned kind = 0, shape = 0, sets = 0, flags = 0;
  for (unsigned i = 0; i < 8 && __get_cpuid_count(leaf, i, &kind, &shape, &sets, &flags); i++) {
    const uint64_t ways = (shape >> 22) + 1, partitions = (shape >> 12 & 0x3FF) + 1;
    const uint64_t size = ways * partitions * ((shape & 0xFFF) + 1) * (sets + UINT64_C(1));
    // The leaf counts the threads that may share a cache, and a core has up to two.
    const uint64_t share = size / (((kind >> 14 & 0xFFF) + 2) / 2);
    if ((kind >> 5 & 7) == 2 && quern_smallest_l2_size <= share && share <= quern_largest_l2_size) {
      return (size_t)share;
    }
  }
  return 0;
}

static void read_name(struct quern_cpu* cpu) {
  unsigned words[13] = {0};
  for (size_t i = 0; i < 3; i++) {
    unsigned* part = words + 4 * i;
    (void)__get_cpuid(0x80000002 + (unsigned)i, &part[0], &part[1], &part[2], &part[3]);
  }
  const char* name = (const char*)words;
  name += strspn(name, " ");
  size_t length = strlen(name);
  while (length > 0 && name[length - 1] == ' ') {
    length--;
  }
  if (length != 0) {
    memcpy(cpu->name, name, length);
    cpu->name[length] = '\0';
  }
}

bool quern_describe_cpu(struct quern_cpu* cpu) {
  const size_t by_intel = read_l2_size(4);
  cpu->l2_size = by_intel != 0 ? by_intel : read_l2_size(0x8000001D);
  read_name(cpu);
  return false;
}

#elif defined(QUERN_WITHOUT_CPUINFO)
bool quern_describe_cpu(struct quern_cpu* cpu) {
  (void)cpu;
  return false;
}
#endif
