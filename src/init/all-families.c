// The only file that names every family.
#include "src/init/dispatch.h"
#include "src/init/select.h"
#include "src/ukernels/gen/families.h"

#define DECLARE_FAMILY(family) extern const struct quern_family quern_##family##_family;
QUERN_FOR_EACH_FAMILY(DECLARE_FAMILY)

#define FAMILY_ADDRESS(family) &quern_##family##_family,
static const struct quern_family* const families[] = {QUERN_FOR_EACH_FAMILY(FAMILY_ADDRESS)};

const struct quern_family* quern_list_families(size_t index) {
  return index < sizeof families / sizeof families[0] ? families[index] : NULL;
}

const struct quern_kernel_choice* quern_list_kernel_choices(size_t index) {
  const uint32_t features = quern_get_cpu()->features;
  const struct quern_family* family = quern_list_families(index);
  return family != NULL ? &quern_select_variant(family, features, 0)->names : NULL;
}
