#ifndef QUERN_TEST_TESTERS_INT8_SOFTMAX_H
#define QUERN_TEST_TESTERS_INT8_SOFTMAX_H

#include "src/ukernels/elementwise/i8_softmax/softmax.h"
#include "test/references/int8-layers.h"
#include "test/support/int8-layers.h"
#include "test/testers/run.h"

namespace quern::test {

class Int8SoftmaxTester : public RunTester {
 public:
  using RunTester::RunTester;

  void Test(const quern_i8_softmax_config& config) const {
    Random random(Seed());
    const float input_scale = random.Pick({1e-30f, 0.01f, 0.05f, 0.3f, 3e38f});
    const quern_quantization output = {random.Pick({1.0f / 256, 1.0f / 256, 0.001f, 1e-45f}),
                                       random.Pick({-128, -128, 5})};
    std::vector<int8_t> row = random.Integers<int8_t>(count_);
    // A row that is all below zero shows any lane beyond its end.
    const int32_t mask = random.Pick({0, -128});
    for (int8_t& value : row) {
      value = static_cast<int8_t>(value | mask);
    }
    const GuardedBuffer<int8_t> x(row, guard_);
    const GuardedBuffer<int8_t> y(count_, guard_);
    quern_softmax_plan plan;
    quern_plan_softmax(input_scale, output, &plan);
    config.ukernel(count_, x.data(), y.data(), &plan);
    ASSERT_EQ(y.ToVector(), ReferenceSoftmax(row, input_scale, output));
    config.ukernel(count_, x.data(), x.data(), &plan);
    ASSERT_EQ(x.ToVector(), y.ToVector());
  }
};

}  // namespace quern::test

#endif
