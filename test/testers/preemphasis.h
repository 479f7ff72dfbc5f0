#ifndef QUERN_TEST_TESTERS_PREEMPHASIS_H
#define QUERN_TEST_TESTERS_PREEMPHASIS_H

#include "src/ukernels/audio/f32_preemphasis/preemphasis.h"
#include "test/testers/run.h"

namespace quern::test {

class PreemphasisMicrokernelTester : public RunTester {
 public:
  using RunTester::RunTester;

  void Test(const quern_f32_preemphasis_config& config) const {
    const GuardedBuffer<float> x = Floats(1);
    const GuardedBuffer<float> y(count_, guard_);
    // A product with 1/2 is exact, so fusing it changes nothing.
    config.ukernel(count_, x.data(), 0.3f, 0.5f, y.data());
    ExpectEach(y, [&](size_t i) { return (x[i] - 0.3f) - 0.5f * (x[i > 0 ? i - 1 : 0] - 0.3f); });
  }
};

}  // namespace quern::test

#endif
