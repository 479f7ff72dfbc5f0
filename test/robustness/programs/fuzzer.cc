// libFuzzer's entry. The first three bytes pick the operator, the ISA and whether allocations fail.
#include "test/robustness/operators.h"
#include "test/support/every-isa.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const auto operators = quern::test::Operators();
  const auto& levels = quern::test::Levels();
  quern::test::Bytes bytes(data, data + size);
  bytes.resize(size < 3 ? 3 : size);
  levels[bytes[1] % levels.size()].Enter();
  quern::test::Trial trial;
  trial.fail_allocations = bytes[2] >= 224;
  trial.Try(operators[bytes[0] % operators.size()].op, {bytes.begin() + 3, bytes.end()});
  return 0;
}
