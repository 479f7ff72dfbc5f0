#ifndef QUERN_TEST_TESTERS_REDUCE_H
#define QUERN_TEST_TESTERS_REDUCE_H

#include <algorithm>
#include <numeric>

#include "src/ukernels/elementwise/f32_reduce/reduce.h"
#include "test/testers/run.h"

namespace quern::test {

class ReduceMicrokernelTester : public RunTester {
 public:
  using RunTester::RunTester;

  void TestSum(const quern_f32_reduce_config& config) const {
    const GuardedBuffer<float> x = Floats(1);
    EXPECT_NEAR(config.sum(count_, x.data()), std::accumulate(x.begin(), x.end(), 0.0), 1e-5);
  }

  void TestPeak(const quern_f32_reduce_config& config) const {
    const GuardedBuffer<float> x(Logarithms(), guard_);
    float peak = -INFINITY;
    for (const float value : x) {
      peak = std::isfinite(value) ? std::max(peak, value) : peak;
    }
    EXPECT_EQ(config.peak(count_, x.data()), peak);
    for (size_t i = 0; i < count_; i++) {
      x[i] = static_cast<float>(i);
      EXPECT_EQ(config.peak(count_, x.data()), x[i]);
    }
  }
};

}  // namespace quern::test

#endif
