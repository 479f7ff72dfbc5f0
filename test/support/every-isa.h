// Runs an operator's tests once for each ISA that this CPU has, through the real initialisation.
#ifndef QUERN_TEST_SUPPORT_EVERY_ISA_H
#define QUERN_TEST_SUPPORT_EVERY_ISA_H

#include <gtest/gtest.h>

#include <cstdlib>
#include <vector>

#include "src/init/dispatch.h"
#include "src/init/select.h"

namespace quern::test {

class EveryIsaTest : public testing::TestWithParam<const char*> {
 public:
  static std::vector<const char*> Isas() {
    std::vector<const char*> names;
    while (const quern_isa* isa = quern_select_isa(quern_get_cpu()->features, names.size())) {
      names.push_back(isa->name);
    }
    return names;
  }

 protected:
  void SetUp() override {
    ASSERT_EQ(quern_reinitialize(GetParam()), quern_status_success);
    ASSERT_STREQ(quern_get_isa_name(), GetParam());
  }
  void TearDown() override { quern_reinitialize(std::getenv("QUERN_MAX_ISA")); }
};

}  // namespace quern::test

// Declares a suite for TEST_P.
#define QUERN_EVERY_ISA_SUITE(Suite)                                  \
  class Suite : public quern::test::EveryIsaTest {};                  \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(Suite::Isas()), \
                           [](const auto& isa) { return isa.param; })

#endif
