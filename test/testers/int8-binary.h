#ifndef QUERN_TEST_TESTERS_INT8_BINARY_H
#define QUERN_TEST_TESTERS_INT8_BINARY_H

#include "src/ukernels/elementwise/i8_vbinary/binary.h"
#include "test/references/int8-layers.h"
#include "test/support/int8-layers.h"
#include "test/testers/run.h"

namespace quern::test {

class Int8BinaryTester : public RunTester {
 public:
  using RunTester::RunTester;

  void Add(const quern_i8_vbinary_config& config) const {
    Test(config, quern_binary_operation_add);
  }
  void Multiply(const quern_i8_vbinary_config& config) const {
    Test(config, quern_binary_operation_multiply);
  }

 private:
  void Test(const quern_i8_vbinary_config& config, quern_binary_operation operation) const {
    Random random(Seed());
    const GuardedBuffer<int8_t> a(FullRangeInt8(random, count_), guard_);
    const GuardedBuffer<int8_t> b(FullRangeInt8(random, count_), guard_);
    const GuardedBuffer<int8_t> y(count_, guard_);
    const quern_int8_binary_options options = RandomBinary(random, operation);
    const quern_binary_plan plan = quern_plan_binary(&options);
    config.ukernels[plan.method](count_, a.data(), b.data(), y.data(), &plan);
    for (size_t i = 0; i < count_; i++) {
      ASSERT_EQ(y[i], ReferenceBinary(options, a[i], b[i])) << i << " of " << count_;
    }
    config.ukernels[plan.method](count_, a.data(), b.data(), b.data(), &plan);
    ASSERT_EQ(b.ToVector(), y.ToVector());
  }
};

}  // namespace quern::test

#endif
