// What dispatch knows of a kernel family. Each manifest generates one of these, in gen/.
#ifndef QUERN_INIT_FAMILY_H
#define QUERN_INIT_FAMILY_H

#include "quern/base.h"
#include "src/simd/isa.h"

struct quern_variant {
  struct quern_kernel_choice names;
  // The quern_feature bits that it needs.
  uint32_t features;
  const void* config;
};

struct quern_family {
  // Best first. The last one is scalar and needs no feature.
  const struct quern_variant* variants;
  size_t variant_count;
};

#endif
