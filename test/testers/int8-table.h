#ifndef QUERN_TEST_TESTERS_INT8_TABLE_H
#define QUERN_TEST_TESTERS_INT8_TABLE_H

#include "src/ukernels/elementwise/i8_table/table.h"
#include "test/testers/run.h"

namespace quern::test {

class Int8TableTester : public RunTester {
 public:
  using RunTester::RunTester;

  void Test(const quern_i8_table_config& config) const {
    Random random(Seed());
    const GuardedBuffer<uint8_t> table(random.Integers<uint8_t>(256), guard_);
    const GuardedBuffer<uint8_t> x(random.Integers<uint8_t>(count_), guard_);
    const GuardedBuffer<uint8_t> y(count_, guard_);
    config.ukernel(count_, x.data(), y.data(), table.data());
    for (size_t i = 0; i < count_; i++) {
      ASSERT_EQ(y[i], table[x[i]]) << i << " of " << count_;
    }
    config.ukernel(count_, x.data(), x.data(), table.data());
    ASSERT_EQ(x.ToVector(), y.ToVector());
  }
};

}  // namespace quern::test

#endif
