#include "src/init/cpu.h"

#include "src/init/cpu-features.h"
#include "src/init/describe.h"

enum { default_l2_size = 512 << 10 };

void quern_read_cpu(struct quern_cpu* cpu) {
  *cpu = (struct quern_cpu){.name = "unknown"};
  cpu->features = quern_read_features(quern_describe_cpu(cpu));
  cpu->is_intel_server = (cpu->features & QUERN_FEATURE_AVX512F) != 0 && quern_is_intel();
  if (cpu->l2_size == 0) {
    cpu->l2_size = default_l2_size;
  }
}
