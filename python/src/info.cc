#include "python/src/support/binding.h"

namespace quern::python {
namespace {

QUERN_HINTED_OBJECT(InfoDict, "quern.typing.Info");

InfoDict Info() {
  nb::dict kernels;
  for (size_t i = 0; const quern_kernel_choice* choice = quern_list_kernel_choices(i); i++) {
    kernels[choice->family] = choice->variant;
  }
  nb::list extensions;
  for (size_t i = 0; const char* name = quern_list_extension_names(i); i++) {
    extensions.append(name);
  }
  nb::dict info;
  info["version"] =
      nb::str("{}.{}.{}").format(QUERN_VERSION_MAJOR, QUERN_VERSION_MINOR, QUERN_VERSION_PATCH);
  info["cpu"] = quern_get_cpu_name();
  info["isa"] = quern_get_isa_name();
  info["extensions"] = extensions;
  info["kernels"] = kernels;
  return nb::borrow<InfoDict>(info);
}

QUERN_BINDINGS(module) {
  module.def(
      "info", Info,
      "Quern's version, the CPU's name, the widest instruction set in use and its extensions,\n"
      "and the variant picked for each kernel family.");
}

}  // namespace
}  // namespace quern::python
