// Holds every operation of every ISA to its definition: SIMD_<ISA>.<operation>.
#include <gtest/gtest.h>

#include <algorithm>
#include <cctype>
#include <string>
#include <utility>

#include "test/simd/checks/across-lanes.h"
#include "test/simd/checks/blocks.h"
#include "test/simd/checks/bytes.h"
#include "test/simd/checks/int8.h"
#include "test/simd/checks/lanewise.h"
#include "test/simd/checks/math.h"
#include "test/simd/checks/memory.h"
#include "test/simd/checks/moves.h"
#include "test/simd/checks/narrow-lanes.h"

namespace quern::test {
namespace {

class OperationTest : public testing::Test {
 public:
  OperationTest(const Operation& operation, Check check)
      : operation_(operation), check_(std::move(check)) {}

  void TestBody() override {
    ASSERT_TRUE(check_) << "test/simd/checks has no check of " << operation_.probe->name;
    if (const char* missing = FirstMissing(operation_.vocabulary)) {
      GTEST_SKIP() << "needs " << missing;
    }
    check_(operation_);
  }

 private:
  Operation operation_;
  Check check_;
};

bool RegisterAll() {
  Checks checks;
  for (const auto add :
       {AddFloatChecks, AddIntegerChecks, AddConversionChecks, AddMemoryChecks, AddLaneMoveChecks,
        AddByteMoveChecks, AddReductionChecks, AddLookUpChecks, AddNarrowingChecks,
        AddLaneMultiplyChecks, AddMathChecks, AddInt8Checks, AddSignedByteChecks,
        AddByteTableChecks, AddBlockChecks, AddNarrowLaneChecks}) {
    add(checks);
  }
  for (const quern_vocabulary* const* each = quern_vocabularies; *each != nullptr; each++) {
    const quern_vocabulary& vocabulary = **each;
    std::string suite = std::string("simd_") + vocabulary.name;
    std::transform(suite.begin(), suite.end(), suite.begin(), ::toupper);
    for (const quern_probe* probe = vocabulary.probes; probe->name != nullptr; probe++) {
      const Check check = checks[probe->name];
      if (const auto* lanewise = check.target<Lanewise>();
          lanewise == nullptr || lanewise->AppliesTo(vocabulary)) {
        const Operation operation(vocabulary, probe->name);
        testing::RegisterTest(suite.c_str(), probe->name, nullptr, nullptr, __FILE__, __LINE__,
                              [=] { return new OperationTest(operation, check); });
      }
    }
  }
  return true;
}

[[maybe_unused]] const bool registered = RegisterAll();

}  // namespace
}  // namespace quern::test
