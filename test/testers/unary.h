#ifndef QUERN_TEST_TESTERS_UNARY_H
#define QUERN_TEST_TESTERS_UNARY_H

#include <gtest/gtest.h>

#include <cfloat>
#include <utility>
#include <vector>

#include "test/references/unary.h"
#include "test/support/floats.h"
#include "test/support/guarded-buffer.h"
#include "test/support/random.h"
#include "test/support/setter.h"

namespace quern::test {

class VUnaryMicrokernelTester {
  QUERN_SETTER(size_t, batch, 1)
  QUERN_SETTER(bool, inplace, false)

  using Ukernel = void (*)(size_t, const float*, float*);

  explicit VUnaryMicrokernelTester(UnaryContract contract) : contract_(std::move(contract)) {}

  void Test(Ukernel ukernel) const {
    const std::vector<float> input = Random(batch_).Floats(batch_, contract_.low, contract_.high);
    for (const Guard guard : kBothGuards) {
      TestInputs(ukernel, input, guard);
    }
  }

  void TestEvenSteps(Ukernel ukernel, int steps) const {
    std::vector<float> input;
    for (int i = 0; i <= steps; i++) {
      const double width = static_cast<double>(contract_.high) - contract_.low;
      input.push_back(static_cast<float>(contract_.low + width * i / steps));
    }
    TestInputs(ukernel, input);
  }

  // Every stride-th bit pattern: all magnitudes of both signs, subnormals and NaNs.
  void TestBitPatterns(Ukernel ukernel, uint32_t stride) const {
    std::vector<float> input;
    for (uint64_t bits = 0; bits <= UINT32_MAX; bits += stride) {
      input.push_back(FloatOf(static_cast<uint32_t>(bits)));
    }
    TestInputs(ukernel, input);
  }

  void TestSpecialValues(Ukernel ukernel) const {
    TestInputs(ukernel, {NAN, -NAN, FloatOf(0x7F800001), FLT_MAX, -FLT_MAX, FLT_MIN, -FLT_MIN});
    for (const float x : contract_.exact_inputs) {
      const std::vector<float> input(batch_, x);
      std::vector<float> output(batch_);
      ukernel(batch_, input.data(), output.data());
      for (const float y : output) {
        ASSERT_EQ(BitsOf(y), BitsOf(static_cast<float>(contract_.exact(x)))) << "x = " << x;
      }
    }
  }

 private:
  void TestInputs(Ukernel ukernel, const std::vector<float>& values,
                  Guard guard = Guard::kAfter) const {
    const GuardedBuffer<float> input(values, guard);
    const GuardedBuffer<float> separate(values.size(), guard);
    float* output = inplace_ ? input.data() : separate.data();
    ukernel(values.size(), input.data(), output);
    for (size_t i = 0; i < values.size(); i++) {
      const float x = values[i];
      const float y = output[i];
      ASSERT_LE(contract_.Error(x, y, contract_.exact(x)), contract_.max_ulp)
          << "x = " << x << ", y = " << y;
      ASSERT_FALSE(y < contract_.min_output || y > contract_.max_output) << "x = " << x;
      // Alone, and mirrored if the function is odd, the element must give the same bits.
      const float sign = contract_.odd ? -1.0f : 1.0f;
      float alone = sign * x;
      ukernel(1, &alone, &alone);
      ASSERT_TRUE(std::isnan(y) || BitsOf(sign * alone) == BitsOf(y)) << "x = " << x;
    }
  }

  UnaryContract contract_;
};

}  // namespace quern::test

#endif
