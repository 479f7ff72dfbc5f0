// The extension module, made of what each binding file registers.
#include "python/src/support/binding.h"

namespace quern::python {
namespace {

std::vector<Binder>& Binders() {
  static std::vector<Binder> binders;
  return binders;
}

}  // namespace

bool Register(Binder binder) noexcept {
  Binders().push_back(binder);
  return true;
}

}  // namespace quern::python

NB_MODULE(_core, module) {
  using namespace quern::python;
  Check(quern_initialize());
  ImportNumPy();
  // Daemon threads and module globals hold operators at exit, and that is no fault.
  nb::set_leak_warnings(false);
  for (const Binder bind : Binders()) {
    bind(module);
  }
}
