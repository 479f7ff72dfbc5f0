// Names no family, so that a program links only those whose getters it calls.
#include "src/init/dispatch.h"

#include "src/base/platform.h"
#include "src/init/getter.h"
#include "src/init/select.h"

_Atomic uint32_t quern_features_in_use;

static struct quern_cpu cpu;
static uint32_t detected_features;
static enum quern_status status;

static void limit_features(const char* max_isa, const char* disabled_extensions) {
  cpu.features = detected_features;
  const enum quern_status capped = quern_cap_features(max_isa, &cpu.features);
  const enum quern_status disabled = quern_disable_extensions(disabled_extensions, &cpu.features);
  status = capped != quern_status_success ? capped : disabled;
  atomic_store(&quern_features_in_use, cpu.features | QUERN_FEATURES_ARE_READ);
}

static const char* disabled_by_environment(void) {
  return quern_platform_environment("QUERN_DISABLE_EXTENSIONS");
}

static void read_cpu_and_environment(void) {
  quern_read_cpu(&cpu);
  detected_features = cpu.features;
  limit_features(quern_platform_environment("QUERN_MAX_ISA"), disabled_by_environment());
}

const struct quern_cpu* quern_get_cpu(void) {
  quern_platform_once(read_cpu_and_environment);
  return &cpu;
}

enum quern_status quern_initialize(void) {
  quern_platform_once(read_cpu_and_environment);
  return status;
}

enum quern_status quern_reinitialize(const char* max_isa) {
  return quern_reinitialize_without(max_isa, disabled_by_environment());
}

enum quern_status quern_reinitialize_without(const char* max_isa, const char* disabled_extensions) {
  quern_platform_once(read_cpu_and_environment);
  limit_features(max_isa, disabled_extensions);
  return status;
}

const char* quern_get_cpu_name(void) { return quern_get_cpu()->name; }

const char* quern_get_isa_name(void) {
  return quern_select_isa(quern_get_cpu()->features, 0)->name;
}

const char* quern_list_extension_names(size_t index) {
  const struct quern_extension* extension =
      quern_select_extension(quern_get_cpu()->features, index);
  return extension != NULL ? extension->name : NULL;
}
