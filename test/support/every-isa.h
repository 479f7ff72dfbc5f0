// Runs an operator's tests at each level that dispatch can pick on this CPU, through the real
// initialisation.
#ifndef QUERN_TEST_SUPPORT_EVERY_ISA_H
#define QUERN_TEST_SUPPORT_EVERY_ISA_H

#include <gtest/gtest.h>

#include <ostream>
#include <string>
#include <vector>

#include "src/init/dispatch.h"
#include "src/init/select.h"

namespace quern::test {

// An ISA with some of its extensions.
struct Level {
  // Such as "avx512" or "neon_dotprod_i8mm".
  std::string name;
  std::string isa;
  std::string disabled_extensions;

  // Operators created from now on use this level.
  void Enter() const;
  // Back to what the environment asks for.
  static void Leave();
};

inline void PrintTo(const Level& level, std::ostream* stream) { *stream << level.name; }

// Each ISA that `features` can run, with each set of extensions that changes some family's kernel.
// The best comes first.
std::vector<Level> LevelsOf(uint32_t features);

// Those of this CPU and environment.
const std::vector<Level>& Levels();

class EveryIsaTest : public testing::TestWithParam<Level> {
 protected:
  void SetUp() override { GetParam().Enter(); }
  void TearDown() override { Level::Leave(); }
};

}  // namespace quern::test

// Declares a suite for TEST_P.
#define QUERN_EVERY_ISA_SUITE(Suite)                                          \
  class Suite : public quern::test::EveryIsaTest {};                          \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(quern::test::Levels()), \
                           [](const auto& level) { return level.param.name; })

#endif
