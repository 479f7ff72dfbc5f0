// libFuzzer's entry. The first three bytes pick the operator, the ISA and whether allocations fail.
#include "src/init/dispatch.h"
#include "src/init/select.h"
#include "test/robustness/operators.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const auto operators = quern::test::Operators();
  static const uint32_t features = quern_get_cpu()->features;
  if (size < 3) {
    return 0;
  }
  const quern_isa* isa = quern_select_isa(features, data[1] % 4);
  quern_reinitialize(isa != nullptr ? isa->name : "scalar");
  quern::test::Trial trial;
  trial.fail_allocations = data[2] >= 224;
  trial.Try(operators[data[0] % operators.size()].op, {data + 3, data + size});
  return 0;
}
