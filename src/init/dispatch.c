#include "src/init/dispatch.h"

#include "src/base/platform.h"
#include "src/init/select.h"
#include "src/ukernels/gen/families.h"

#define DECLARE_FAMILY(family) extern const struct quern_family quern_##family##_family;
QUERN_FOR_EACH_FAMILY(DECLARE_FAMILY)

#define FAMILY_INDEX(family) family##_index,
enum { QUERN_FOR_EACH_FAMILY(FAMILY_INDEX) family_count };

#define FAMILY_ADDRESS(family) &quern_##family##_family,
static const struct quern_family* const families[] = {QUERN_FOR_EACH_FAMILY(FAMILY_ADDRESS)};

static struct {
  enum quern_status status;
  struct quern_cpu cpu;
  const void* configs[family_count];
  struct quern_kernel_choice choices[family_count];
} table;

static void fill_table(const char* max_isa) {
  quern_read_cpu(&table.cpu);
  table.status = quern_cap_features(max_isa, &table.cpu.features);
  for (size_t i = 0; i < family_count; i++) {
    const struct quern_variant* best = quern_select_variant(families[i], table.cpu.features, 0);
    table.configs[i] = best->config;
    table.choices[i] = (struct quern_kernel_choice){families[i]->name, best->name};
  }
}

static void fill_table_from_environment(void) {
  fill_table(quern_platform_environment("QUERN_MAX_ISA"));
}

static void fill_table_once(void) { quern_platform_once(fill_table_from_environment); }

enum quern_status quern_initialize(void) {
  fill_table_once();
  return table.status;
}

enum quern_status quern_reinitialize(const char* max_isa) {
  fill_table_once();
  fill_table(max_isa);
  return table.status;
}

const struct quern_cpu* quern_get_cpu(void) {
  fill_table_once();
  return &table.cpu;
}

const char* quern_get_cpu_name(void) { return quern_get_cpu()->name; }

const char* quern_get_isa_name(void) {
  return quern_select_isa(quern_get_cpu()->features, 0)->name;
}

const struct quern_family* quern_list_families(size_t index) {
  return index < family_count ? families[index] : NULL;
}

const struct quern_kernel_choice* quern_list_kernel_choices(size_t index) {
  fill_table_once();
  return index < family_count ? &table.choices[index] : NULL;
}

static const void* list_config(size_t family, size_t index) {
  const struct quern_variant* variant =
      quern_select_variant(families[family], quern_get_cpu()->features, index);
  return variant != NULL ? variant->config : NULL;
}

// A family is public if its header declares these two with QUERN_API.
#define DEFINE_ACCESSORS(family)                                                     \
  const struct quern_##family##_config* quern_get_##family##_config(void) {          \
    fill_table_once();                                                               \
    return table.configs[family##_index];                                            \
  }                                                                                  \
  const struct quern_##family##_config* quern_list_##family##_config(size_t index) { \
    return list_config(family##_index, index);                                       \
  }
QUERN_FOR_EACH_FAMILY(DEFINE_ACCESSORS)
