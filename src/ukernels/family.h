// What dispatch knows of a kernel family. Each manifest generates one of these.
#ifndef QUERN_UKERNELS_FAMILY_H
#define QUERN_UKERNELS_FAMILY_H

#include <stddef.h>
#include <stdint.h>

#include "src/simd/isa.h"

struct quern_variant {
  const char* name;
  // The quern_feature bits that it needs.
  uint32_t features;
  const void* config;
};

struct quern_family {
  const char* name;
  // Best first. The last one is scalar and needs no feature.
  const struct quern_variant* variants;
  size_t variant_count;
};

#endif
