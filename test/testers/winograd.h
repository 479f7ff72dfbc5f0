#ifndef QUERN_TEST_TESTERS_WINOGRAD_H
#define QUERN_TEST_TESTERS_WINOGRAD_H

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "src/ukernels/matmul/f32_winograd/winograd.h"
#include "test/references/winograd.h"
#include "test/support/epilogue.h"
#include "test/support/guarded-buffer.h"
#include "test/support/random.h"
#include "test/support/setter.h"

namespace quern::test {

// The two transforms, with a filter's points multiplied in between, must correlate each channel.
class WinogradMicrokernelTester {
  QUERN_SETTER(size_t, height, 4)
  QUERN_SETTER(size_t, width, 4)
  QUERN_SETTER(size_t, channels, 1)
  // Columns of zeros on each side.
  QUERN_SETTER(size_t, padding, 0)
  // Adds a bias, adds the output to itself, and clamps.
  QUERN_SETTER(bool, fused, false)
  QUERN_SETTER(quern_activation, activation, quern_activation_none)

  void Test(const quern_f32_winograd_config& config) const {
    SCOPED_TRACE(testing::Message() << height_ << " x " << width_ << " x " << channels_);
    for (const Guard guard : kBothGuards) {
      TestAgainst(config, guard);
    }
  }

 private:
  void TestAgainst(const quern_f32_winograd_config& config, Guard guard) const {
    Random random(height_ * 8 + width_);
    const size_t columns = width_ + 2 - 2 * padding_;
    const size_t point_count = (height_ + 2) * (width_ + 2);
    const size_t vectors = (channels_ + config.lanes - 1) / config.lanes;
    const std::vector<float> filter = random.Floats(9);
    const GuardedBuffer<float> input(random.Floats((height_ + 2) * columns * channels_), guard);
    const GuardedBuffer<float> points(vectors * point_count * config.lanes, guard);
    const quern_winograd_layout layout = {(width_ + 2) * config.lanes, config.lanes,
                                          point_count * config.lanes};
    quern_winograd_input in = {height_,   width_, channels_, padding_,      padding_ + columns,
                               channels_, {},     {},        points.data(), layout};
    for (size_t y = 0; y < height_ + 2; y++) {
      in.rows[y] = input.data() + y * columns * channels_;
      in.steps[y] = channels_;
    }
    config.transform_input(&in);

    for (size_t point = 0; point < point_count; point++) {
      double weight = 0;
      for (size_t tap = 0; tap < 9; tap++) {
        weight += filter[tap] * WinogradFactor(point / (width_ + 2), tap / 3) *
                  WinogradFactor(point % (width_ + 2), tap % 3);
      }
      for (size_t c = 0; c < vectors * config.lanes; c++) {
        points[c / config.lanes * layout.vector_step + point * config.lanes + c % config.lanes] *=
            static_cast<float>(weight);
      }
    }

    const GuardedBuffer<float> bias(random.Floats(channels_), guard);
    const std::vector<float> before = random.Floats(height_ * width_ * channels_);
    const GuardedBuffer<float> output(before, guard);
    const float limit = fused_ ? 1.0f : INFINITY;
    const KernelEpilogue fused(activation_, limit, false, channels_, guard);
    const quern_epilogue epilogue =
        fused.Make(fused_ ? bias.data() : nullptr, 0, fused_ ? output.data() : nullptr);
    const quern_winograd_output out = {height_,       width_, channels_, points.data(), layout,
                                       output.data(), width_, channels_, channels_,     epilogue};
    config.transform_output(&out);

    for (size_t i = 0; i < output.size(); i++) {
      const size_t c = i % channels_;
      double sum = fused_ ? double{bias[c]} + before[i] : 0;
      for (size_t tap = 0; tap < 9; tap++) {
        const size_t y = i / channels_ / width_ + tap / 3;
        const size_t x = i / channels_ % width_ + tap % 3 - padding_;
        sum += x < columns ? double{filter[tap]} * input[(y * columns + x) * channels_ + c] : 0;
      }
      ASSERT_NEAR(output[i], fused.Reference(sum, 0, c), 1e-4) << "at " << i;
    }
  }
};

}  // namespace quern::test

#endif
