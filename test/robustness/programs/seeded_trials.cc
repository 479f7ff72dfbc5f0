// Seeded trials of every operator. Each ISA takes its turn.
#include <gtest/gtest.h>

#include "test/robustness/operators.h"
#include "test/support/every-isa.h"

namespace quern::test {

void PrintTo(const NamedOperator& named, std::ostream* stream) { *stream << named.name; }

namespace {

class Trials : public testing::TestWithParam<NamedOperator> {
 protected:
  static Tally Repeat(Trial& trial, size_t count) {
    for (size_t seed = 0; seed < count; seed++) {
      Levels()[seed % Levels().size()].Enter();
      trial.Try(GetParam().op, SeededArguments(seed));
    }
    Level::Leave();
    return trial.tally;
  }
};

INSTANTIATE_TEST_SUITE_P(, Trials, testing::ValuesIn(Operators()),
                         [](const auto& info) { return info.param.name; });

TEST_P(Trials, any_arguments_run_or_are_refused) {
  Trial trial;
  const Tally tally = Repeat(trial, 300);
  EXPECT_GE(tally.runs, 30);
  EXPECT_GE(tally.refusals, 10);
  EXPECT_GE(tally.oversize_refusals, 1);
  EXPECT_GE(tally.overlaps, 90);
  EXPECT_EQ(tally.runs_in_place != 0, GetParam().works_in_place);
}

TEST_P(Trials, each_allocation_of_create_may_fail) {
  Trial trial;
  trial.fail_allocations = true;
  const Tally tally = Repeat(trial, 60);
  EXPECT_GE(tally.failed_allocations, 10);
  RecordProperty("failed_allocations", static_cast<int>(tally.failed_allocations));
}

TEST_P(Trials, threads_share_one_operator) {
  Trial trial;
  trial.callers = 8;
  EXPECT_GE(Repeat(trial, 24).runs, 2);
}

}  // namespace
}  // namespace quern::test
