#include "src/init/select.h"

#include <string.h>

const struct quern_isa* quern_select_isa(uint32_t features, size_t index) {
  for (const struct quern_isa* isa = quern_isas; isa->name != NULL; isa++) {
    if (quern_has_all(features, isa->features) && index-- == 0) {
      return isa;
    }
  }
  return NULL;
}

const struct quern_extension* quern_select_extension(uint32_t features, size_t index) {
  for (const struct quern_extension* each = quern_extensions; each->name != NULL; each++) {
    if (quern_has_all(features, each->isa_features | each->own_features) && index-- == 0) {
      return each;
    }
  }
  return NULL;
}

// What the extensions add, of every ISA that `features` can run.
static uint32_t extension_features(uint32_t features) {
  uint32_t added = 0;
  for (const struct quern_extension* each = quern_extensions; each->name != NULL; each++) {
    added |= quern_has_all(features, each->isa_features) ? each->own_features : 0;
  }
  return added;
}

enum quern_status quern_cap_features(const char* max_isa, uint32_t* features) {
  if (max_isa == NULL || max_isa[0] == '\0') {
    return quern_status_success;
  }
  for (const struct quern_isa* isa = quern_isas; isa->name != NULL; isa++) {
    if (strcmp(max_isa, isa->name) == 0) {
      *features &= isa->features | extension_features(isa->features);
      return quern_status_success;
    }
  }
  *features &= QUERN_BASELINE_FEATURES;
  return quern_status_invalid_max_isa;
}

static const struct quern_extension* find_extension(const char* name, size_t length) {
  for (const struct quern_extension* each = quern_extensions; each->name != NULL; each++) {
    if (strncmp(each->name, name, length) == 0 && each->name[length] == '\0') {
      return each;
    }
  }
  return NULL;
}

enum quern_status quern_disable_extensions(const char* names, uint32_t* features) {
  static const char separators[] = ", ";
  const char* name = names != NULL ? names : "";
  while (*(name += strspn(name, separators)) != '\0') {
    const size_t length = strcspn(name, separators);
    const struct quern_extension* extension = find_extension(name, length);
    if (extension == NULL) {
      *features &= ~extension_features(UINT32_MAX);
      return quern_status_invalid_extension;
    }
    *features &= ~extension->own_features;
    name += length;
  }
  return quern_status_success;
}
