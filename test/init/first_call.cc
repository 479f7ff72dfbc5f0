// Initialisation on every system, those without fork() included. So this has one test.
#include <gtest/gtest.h>

#include <array>

#include "quern/unary.h"
#include "src/init/dispatch.h"
#include "test/support/best-choice.h"
#include "test/support/targets.h"
#include "test/support/threads.h"

namespace quern::test {
namespace {

TEST(FirstCall, EveryThreadGetsTheBestKernel) {
  std::array<const quern_f32_vtanh_config*, 8> seen{};
  AllAtOnce(seen.size(), [&](size_t i) { seen[i] = quern_get_f32_vtanh_config(); });
  for (const quern_f32_vtanh_config* config : seen) {
    EXPECT_EQ(config, quern_get_f32_vtanh_config());
  }
  EXPECT_EQ(quern_initialize(), quern_status_success);
  ExpectBestChoice(Variable("QUERN_MAX_ISA"), Variable("QUERN_DISABLE_EXTENSIONS"));
  EXPECT_STRNE(quern_get_cpu_name(), "");
  EXPECT_GE(quern_get_cpu()->l2_size, 32U << 10);
}

}  // namespace
}  // namespace quern::test
