#ifndef QUERN_TEST_TESTERS_BINARY_H
#define QUERN_TEST_TESTERS_BINARY_H

#include "src/ukernels/elementwise/f32_vbinary/binary.h"
#include "test/testers/run.h"

namespace quern::test {

class BinaryMicrokernelTester : public RunTester {
 public:
  using RunTester::RunTester;

  void Test(const quern_f32_vbinary_config& config) const {
    const GuardedBuffer<float> a = Floats(1);
    const GuardedBuffer<float> b = Floats(2);
    const GuardedBuffer<float> y(count_, guard_);
    config.add(count_, a.data(), b.data(), y.data());
    config.multiply(count_, y.data(), b.data(), y.data());
    config.add(count_, a.data(), y.data(), y.data());
    ExpectEach(y, [&](size_t i) { return a[i] + (a[i] + b[i]) * b[i]; });
  }
};

}  // namespace quern::test

#endif
