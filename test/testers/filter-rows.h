#ifndef QUERN_TEST_TESTERS_FILTER_ROWS_H
#define QUERN_TEST_TESTERS_FILTER_ROWS_H

#include <gtest/gtest.h>

#include <deque>

#include "quern/filter-ukernel.h"
#include "test/references/convert.h"
#include "test/support/guarded-buffer.h"
#include "test/support/setter.h"

namespace quern::test {

class FilterRowsTester {
  QUERN_SETTER(size_t, rows, 1)
  QUERN_SETTER(size_t, count, 1)
  QUERN_SETTER(size_t, channels, 1)
  QUERN_SETTER(size_t, mask_height, 3)
  QUERN_SETTER(size_t, mask_width, 3)
  QUERN_SETTER(quern_type, type, quern_type_f32)
  // Puts a NaN in the first row, and makes the first weight 0.
  QUERN_SETTER(bool, nan, false)

  void Test(const quern_f32_filter_rows_config& config) const {
    SCOPED_TRACE(testing::Message() << rows_ << " x " << count_ << " by " << mask_height_ << " x "
                                    << mask_width_ << " to type " << type_);
    Random random(rows_ + count_ + mask_width_);
    const Guard guard = kBothGuards[(rows_ + count_) % 2];
    // Wide enough for some sums to saturate at each end.
    const float peak = type_ == quern_type_u16 ? 50000 : 200;
    std::deque<GuardedBuffer<float>> lines;
    std::vector<const float*> input;
    for (size_t y = 0; y < rows_ + mask_height_ - 1; y++) {
      // A border repeats the first row.
      if (y != 1) {
        lines.emplace_back(random.Floats(count_ + (mask_width_ - 1) * channels_, -peak, peak),
                           guard);
      }
      input.push_back(lines.back().data());
    }
    const GuardedBuffer<float> mask(random.Floats(mask_height_ * mask_width_), guard);
    if (nan_) {
      lines.front()[count_ / 2] = NAN;
      mask[0] = 0;
    }
    const GuardedBuffer<float> packed(config.packed_count(mask_height_, mask_width_), guard);
    config.pack(mask_height_, mask_width_, mask.data(), packed.data());
    const Element element(type_);
    const size_t size = element.Size();
    const size_t stride = count_ + 3;
    const GuardedBuffer<uint8_t> output(rows_ == 0 ? 0 : (rows_ * stride - 3) * size, guard);
    config.ukernel(rows_, count_, channels_, mask_height_, mask_width_, input.data(), packed.data(),
                   type_, output.data(), stride);

    for (size_t y = 0; y < rows_; y++) {
      for (size_t i = 0; i < count_; i++) {
        double sum = 0;
        double magnitude = 0;
        for (size_t tap = 0; tap < mask.size(); tap++) {
          const double term =
              double{input[y + tap / mask_width_][i + tap % mask_width_ * channels_]} * mask[tap];
          sum += term;
          magnitude += std::abs(term);
        }
        const double bound =
            static_cast<double>(std::min<size_t>(mask.size(), 240)) * 0x1p-24 * magnitude;
        const double actual = element.Load(output.data(), static_cast<ptrdiff_t>(y * stride + i));
        ASSERT_TRUE(std::isnan(sum) ? SameValue(actual, element.Cast(sum))
                                    : element.Cast(sum - bound) <= actual &&
                                          actual <= element.Cast(sum + bound))
            << actual << " for " << sum << " at " << y << ", " << i;
      }
      ASSERT_TRUE(y == 0 || output.Untouched((y * stride - 3) * size, y * stride * size));
    }
    // A row's bits do not depend on the others.
    const GuardedBuffer<uint8_t> alone(count_ * size, guard);
    if (rows_ != 0 && !nan_) {
      config.ukernel(1, count_, channels_, mask_height_, mask_width_, input.data(), packed.data(),
                     type_, alone.data(), count_);
      EXPECT_TRUE(std::equal(alone.begin(), alone.end(), output.begin()));
    }
  }
};

// With a plain sum, every term after the first would be lost.
inline void TestLongSumDoesNotDrift(const quern_f32_filter_rows_config& config, size_t count) {
  constexpr size_t kWidth = 2000;
  std::vector<float> mask(kWidth, 0x1p-25f);
  mask[0] = 1;
  std::vector<float> packed(config.packed_count(1, kWidth));
  config.pack(1, kWidth, mask.data(), packed.data());
  const std::vector<float> ones(count + kWidth - 1, 1);
  const float* row = ones.data();
  std::vector<float> output(count);
  config.ukernel(1, count, 1, 1, kWidth, &row, packed.data(), quern_type_f32, output.data(), count);
  for (const float sum : output) {
    ASSERT_NEAR(sum, 1 + (kWidth - 1) * 0x1p-25, 240 * 0x1p-24);
  }
}

}  // namespace quern::test

#endif
