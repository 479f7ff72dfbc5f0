#include "src/init/select.h"

#include <stdbool.h>
#include <string.h>

static const struct quern_isa isas[] = {
#if QUERN_ARCH_X86_64
    {"avx512", QUERN_ISA_AVX512},
    {"avx2", QUERN_ISA_AVX2},
    {"sse41", QUERN_ISA_SSE41},
#elif QUERN_ARCH_AARCH64
    {"neon", QUERN_ISA_NEON},
#endif
    {"scalar", QUERN_ISA_SCALAR},
};
enum { isa_count = sizeof isas / sizeof isas[0] };

static bool has_all(uint32_t features, uint32_t needed) { return (features & needed) == needed; }

const struct quern_isa* quern_select_isa(uint32_t features, size_t index) {
  for (size_t i = 0; i < isa_count; i++) {
    if (has_all(features, isas[i].features) && index-- == 0) {
      return &isas[i];
    }
  }
  return NULL;
}

const struct quern_variant* quern_select_variant(const struct quern_family* family,
                                                 uint32_t features, size_t index) {
  for (size_t i = 0; i < family->variant_count; i++) {
    if (has_all(features, family->variants[i].features) && index-- == 0) {
      return &family->variants[i];
    }
  }
  return NULL;
}

enum quern_status quern_cap_features(const char* max_isa, uint32_t* features) {
  if (max_isa == NULL || max_isa[0] == '\0') {
    return quern_status_success;
  }
  // Removing only what the wider ISAs add keeps the extensions of the one named.
  uint32_t wider = 0;
  for (size_t i = 0; i < isa_count; i++) {
    if (strcmp(max_isa, isas[i].name) == 0) {
      *features &= ~wider | isas[i].features;
      return quern_status_success;
    }
    wider |= isas[i].features;
  }
  *features = QUERN_BASELINE_FEATURES;
  return quern_status_invalid_max_isa;
}
