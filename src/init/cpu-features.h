// Detects the features of src/simd/targets.toml.
#ifndef QUERN_INIT_CPU_FEATURES_H
#define QUERN_INIT_CPU_FEATURES_H

#include <stdbool.h>

#include "quern/base.h"
#include "src/simd/isa.h"

enum quern_cpuid_register { quern_eax, quern_ebx, quern_ecx, quern_edx };

// The two places that tell of one feature.
struct quern_feature_source {
  uint32_t feature;
  // NULL if cpuinfo does not know it.
  bool (*cpuinfo_has)(void);
  // A bit in a register of a CPUID leaf on x86, and elsewhere in one of the system's hwcaps.
  uint32_t leaf;
  uint32_t subleaf;
  uint32_t word;
  uint32_t bit;
  // The registers that the system must save, as XGETBV numbers them.
  uint32_t xcr0;
};

// Those that this build can use. A feature of 0 ends it.
extern const struct quern_feature_source quern_feature_sources[];

// The quern_feature bits. `has_cpuinfo` says that cpuinfo_initialize succeeded.
uint32_t quern_read_features(bool has_cpuinfo);

bool quern_is_intel(void);

#endif
