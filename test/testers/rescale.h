#ifndef QUERN_TEST_TESTERS_RESCALE_H
#define QUERN_TEST_TESTERS_RESCALE_H

#include "src/ukernels/elementwise/f32_rescale/rescale.h"
#include "test/testers/run.h"

namespace quern::test {

class RescaleMicrokernelTester : public RunTester {
 public:
  using RunTester::RunTester;

  void Test(const quern_f32_rescale_config& config) const {
    const GuardedBuffer<float> x(Logarithms(), guard_);
    const GuardedBuffer<float> y(count_, guard_);
    config.ukernel(count_, x.data(), -5, 4, 0.3f, y.data());
    ExpectEach(y, [&](size_t i) { return ((x[i] < -5 ? -5 : x[i]) + 4) * 0.3f; });
    config.ukernel(count_, x.data(), -5, 4, 0.3f, x.data());
    ExpectEach(x, [&](size_t i) { return y[i]; });
  }
};

}  // namespace quern::test

#endif
