// libFuzzer's entry. The first three bytes pick the operator, the ISA and whether allocations fail.
#include "src/init/dispatch.h"
#include "src/init/select.h"
#include "test/robustness/operators.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const auto operators = quern::test::Operators();
  static const uint32_t features = quern_get_cpu()->features;
  quern::test::Bytes bytes(data, data + size);
  bytes.resize(size < 3 ? 3 : size);
  const quern_isa* isa = quern_select_isa(features, bytes[1] % 4);
  quern_reinitialize(isa != nullptr ? isa->name : "scalar");
  quern::test::Trial trial;
  trial.fail_allocations = bytes[2] >= 224;
  trial.Try(operators[bytes[0] % operators.size()].op, {bytes.begin() + 3, bytes.end()});
  return 0;
}
