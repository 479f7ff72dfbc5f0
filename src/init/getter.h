// What the generated getters share. Programs call a getter for each use, so it is a load and a few
// comparisons with constants, which leaves nothing to cache for each family or to reset.
#ifndef QUERN_INIT_GETTER_H
#define QUERN_INIT_GETTER_H

#include <stdatomic.h>

#include "src/init/dispatch.h"
#include "src/init/select.h"

// Above every feature, so that no mask is 0.
#define QUERN_FEATURES_ARE_READ (UINT32_C(1) << 31)

// 0 until initialisation, then the features in use and QUERN_FEATURES_ARE_READ.
extern _Atomic uint32_t quern_features_in_use;

// The family's configs that this CPU can run, best first, and then NULL.
static inline const void* quern_list_config(const struct quern_family* family, size_t index) {
  // All else that it leads to is constant, so the load needs no ordering.
  uint32_t features = atomic_load_explicit(&quern_features_in_use, memory_order_relaxed);
  if (features == 0) {
    features = quern_get_cpu()->features;
  }
  const struct quern_variant* variant = quern_select_variant(family, features, index);
  return variant != NULL ? variant->config : NULL;
}

#endif
