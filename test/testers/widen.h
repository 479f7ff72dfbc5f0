#ifndef QUERN_TEST_TESTERS_WIDEN_H
#define QUERN_TEST_TESTERS_WIDEN_H

#include "src/ukernels/elementwise/f32_widen/widen.h"
#include "test/testers/run.h"

namespace quern::test {

class WidenMicrokernelTester : public RunTester {
 public:
  using RunTester::RunTester;

  void TestI16(const quern_f32_widen_config& config) const {
    const GuardedBuffer<int16_t> x(Random(count_).Integers<int16_t>(count_), guard_);
    const GuardedBuffer<float> y(count_, guard_);
    config.from_i16(count_, x.data(), 0.3f, y.data());
    ExpectEach(y, [&](size_t i) { return x[i] * 0.3f; });
  }

  void TestF16(const quern_f32_widen_config& config) const {
    const GuardedBuffer<uint16_t> x(count_, guard_);
    for (size_t i = 0; i < count_; i++) {
      // An odd step visits every f16 once.
      x[i] = static_cast<uint16_t>(i * 40503);
    }
    const GuardedBuffer<float> y(count_, guard_);
    config.from_f16(count_, x.data(), y.data());
    ExpectEach(y, [&](size_t i) { return kF16.Decode(x[i]); });
  }
};

}  // namespace quern::test

#endif
