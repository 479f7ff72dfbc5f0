// Selection, as pure functions of a feature mask.
#ifndef QUERN_INIT_SELECT_H
#define QUERN_INIT_SELECT_H

#include <stdbool.h>

#include "src/init/family.h"

QUERN_BEGIN_DECLARATIONS

struct quern_isa {
  const char* name;
  uint32_t features;
};

struct quern_extension {
  const char* name;
  uint32_t isa_features;
  uint32_t own_features;
};

// This architecture's ISAs, widest first, and every architecture's extensions. A NULL name ends
// each.
extern const struct quern_isa quern_isas[];
extern const struct quern_extension quern_extensions[];

static inline bool quern_has_all(uint32_t features, uint32_t needed) {
  return (features & needed) == needed;
}

// The ISAs that `features` can run, widest first, and then NULL.
const struct quern_isa* quern_select_isa(uint32_t features, size_t index);

// The extensions that `features` can run, and then NULL.
const struct quern_extension* quern_select_extension(uint32_t features, size_t index);

// The family's variants that `features` can run, best first, and then NULL.
static inline const struct quern_variant* quern_select_variant(const struct quern_family* family,
                                                               uint32_t features, size_t index) {
  for (size_t i = 0; i < family->variant_count; i++) {
    if (quern_has_all(features, family->variants[i].features) && index-- == 0) {
      return &family->variants[i];
    }
  }
  return NULL;  // NOLINT(modernize-use-nullptr): tests include this as C++.
}

// Lowers `features` to the ISA named, with the extensions that it can have. NULL and "" name no
// cap; a bad name leaves the baseline.
enum quern_status quern_cap_features(const char* max_isa, uint32_t* features);

// Takes from `features` the extensions in a comma-separated list, which may be NULL. A bad name
// takes them all.
enum quern_status quern_disable_extensions(const char* names, uint32_t* features);

QUERN_END_DECLARATIONS

#endif
