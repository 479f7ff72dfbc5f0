// Selection, as pure functions of a feature mask.
#ifndef QUERN_INIT_SELECT_H
#define QUERN_INIT_SELECT_H

#include "quern/base.h"
#include "src/ukernels/family.h"

// What every CPU of this architecture has.
#define QUERN_BASELINE_FEATURES (QUERN_BUILDS_NEON ? QUERN_ISA_NEON : QUERN_ISA_SCALAR)

QUERN_BEGIN_DECLARATIONS

struct quern_isa {
  const char* name;
  uint32_t features;
};

// This build's ISAs that `features` can run, widest first, and then NULL.
const struct quern_isa* quern_select_isa(uint32_t features, size_t index);

// The family's variants that `features` can run, best first, and then NULL.
const struct quern_variant* quern_select_variant(const struct quern_family* family,
                                                 uint32_t features, size_t index);

// Lowers `features` to the ISA named. NULL and "" name no cap; a bad name leaves the baseline.
enum quern_status quern_cap_features(const char* max_isa, uint32_t* features);

QUERN_END_DECLARATIONS

#endif
