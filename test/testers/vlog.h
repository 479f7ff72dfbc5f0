#ifndef QUERN_TEST_TESTERS_VLOG_H
#define QUERN_TEST_TESTERS_VLOG_H

#include <gtest/gtest.h>

#include <cstring>
#include <vector>

#include "quern/vlog.h"
#include "test/references/vlog.h"
#include "test/support/guarded-buffer.h"
#include "test/support/random.h"
#include "test/support/setter.h"

namespace quern::test {

class VLogMicrokernelTester {
  QUERN_SETTER(size_t, batch, 1)
  QUERN_SETTER(uint32_t, input_lshift, 4)
  QUERN_SETTER(uint32_t, output_scale, 16)
  QUERN_SETTER(bool, inplace, false)
  QUERN_SETTER(size_t, iterations, 3)
  QUERN_SETTER(bool, signed_slope, true)

  // Random inputs of every magnitude, zero included.
  void Test(quern_u32_vlog_ukernel_fn ukernel) const {
    Random random(batch_);
    for (size_t iteration = 0; iteration < iterations_; iteration++) {
      std::vector<uint32_t> input = random.Integers<uint32_t>(batch_);
      for (uint32_t& x : input) {
        x = static_cast<uint32_t>(uint64_t{x} >> random.Between(0, 32));
      }
      TestInputs(ukernel, input);
    }
  }

  // The result depends on the 17 leading bits alone: tries them all, at magnitudes in turn.
  void TestEveryFraction(quern_u32_vlog_ukernel_fn ukernel) const {
    std::vector<uint32_t> input;
    for (uint32_t leading = 65536; leading < 2 * 65536; leading++) {
      input.push_back(((leading + 1) << (leading % 16)) - 1);
    }
    TestInputs(ukernel, input);
  }

  void TestKnownValues(quern_u32_vlog_ukernel_fn ukernel) const {
    const std::vector<uint32_t> x = {371, 1000, 1001, 123456789, 4294967295, 0, 1};
    using Row = std::vector<uint16_t>;
    const auto run = [&](uint32_t scale) {
      Row y(x.size());
      ukernel(x.size(), x.data(), y.data(), 0, scale);
      return y;
    };
    if (signed_slope_) {
      EXPECT_EQ(run(16), (Row{95, 111, 111, 298, 355, 0, 0}));
      EXPECT_EQ(run(64), (Row{379, 442, 442, 1192, 1420, 0, 0}));
      EXPECT_EQ(run(1600), (Row{9466, 11052, 11055, 29811, 32767, 0, 0}));
      EXPECT_EQ(run(2955)[4], 12);
    } else {
      EXPECT_EQ(run(16), (Row{106, 111, 122, 309, 366, 0, 0}));
      EXPECT_EQ(run(64), (Row{423, 442, 487, 1237, 1464, 0, 0}));
      EXPECT_EQ(run(1600), (Row{10575, 11052, 12164, 30920, 32767, 0, 0}));
    }
  }

 private:
  void TestInputs(quern_u32_vlog_ukernel_fn ukernel, const std::vector<uint32_t>& values) const {
    for (const Guard guard : kBothGuards) {
      const GuardedBuffer<uint32_t> input(values, guard);
      const GuardedBuffer<uint16_t> separate(values.size(), guard);
      uint16_t* output = inplace_ ? reinterpret_cast<uint16_t*>(input.data()) : separate.data();
      ukernel(values.size(), input.data(), output, input_lshift_, output_scale_);
      for (size_t i = 0; i < values.size(); i++) {
        ASSERT_EQ(output[i], ReferenceVLog(values[i], input_lshift_, output_scale_, signed_slope_))
            << "x = " << values[i] << " at " << i << " of " << values.size() << ", shift "
            << input_lshift_ << ", scale " << output_scale_;
      }
    }
  }
};

}  // namespace quern::test

#endif
