#ifndef QUERN_TEST_TESTERS_FFT_FILTER_H
#define QUERN_TEST_TESTERS_FFT_FILTER_H

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "src/ukernels/image/f32_fft_filter/fft-filter.h"
#include "test/support/guarded-buffer.h"
#include "test/support/random.h"
#include "test/support/setter.h"

namespace quern::test {

// Pixels and weights are small integers. A few weights lie anywhere in the tile, so sums wrap.
class FftFilterMicrokernelTester {
  QUERN_SETTER(size_t, height, 16)
  QUERN_SETTER(size_t, width, 16)
  QUERN_SETTER(bool, magnitudes, false)
  QUERN_SETTER(bool, rounds, false)

  void Test(const quern_f32_fft_filter_config& config) const {
    SCOPED_TRACE(testing::Message() << height_ << " x " << width_);
    Random random(height_ + width_);
    const GuardedBuffer<float> roots(Roots(std::max(height_, width_)));
    const quern_tile_fft fft = {height_, width_, roots.data(), roots.size() / 2};
    const GuardedBuffer<float> spectrum(quern_tile_spectrum_count(&fft)), work(spectrum.size());
    const GuardedBuffer<float> column(quern_tile_column_count(&config, &fft));

    std::vector<Tap> taps;
    std::vector<float> mask(2 * height_ * width_);
    for (const float weight : {3.0f, -2.0f, 1.0f, 4.0f}) {
      taps.push_back({random.Between(0, height_ - 1), random.Between(0, width_ - 1), weight});
      mask[taps.back().y * 2 * width_ + taps.back().x] +=
          weight / static_cast<float>(height_ * width_);
    }
    const quern_tile_pair laid_out = {mask.data(), 2 * width_, width_, false};
    config.transform_mask(&fft, &laid_out, spectrum.data(), column.data());

    const size_t distance = 7, stride = width_ + distance;
    const std::vector<int8_t> bytes = random.Integers<int8_t>(height_ * stride);
    const GuardedBuffer<float> input({bytes.begin(), bytes.end()}, kBothGuards[height_ / 16 % 2]);
    input[input.size() - 1] = -200;
    const GuardedBuffer<float> output((height_ - 1) * 2 * width_);
    const quern_tile_pair tiles = {input.data(), stride, distance, magnitudes_};
    const quern_tile_outputs outputs = {output.data(), 2 * width_, height_ - 1, width_,
                                        rounds_ ? 0x1.8p23f : 0};
    const auto run = [&] {
      return config.correlate(&fft, &tiles, spectrum.data(), &outputs, work.data(), column.data());
    };
    ASSERT_EQ(run(), 200);
    for (size_t i = 0; i < output.size(); i++) {
      const size_t y = i / (2 * width_), second = i / width_ % 2;
      double sum = 0;
      for (const Tap& tap : taps) {
        const float x =
            input[(y + tap.y) % height_ * stride + second * distance + (i + tap.x) % width_];
        sum += tap.weight * (magnitudes_ ? std::abs(x) : x);
      }
      ASSERT_NEAR(output[i], sum, rounds_ ? 0 : QUERN_FFT_FILTER_ERROR * 200 * 15) << "at " << i;
    }
    input[0] = NAN;
    EXPECT_TRUE(std::isnan(run()));
  }

  // The gaps between the rows hold zeros.
  void TestLeastMagnitude(const quern_f32_fft_filter_config& config) const {
    const size_t stride = width_ + 1;
    const GuardedBuffer<float> input(height_ * stride - 1);
    for (size_t least = 0; least < height_ * width_; least++) {
      for (size_t i = 0; i < input.size(); i++) {
        input[i] = i % stride == width_ ? 0 : i % 2 == 0 ? 2 : -3;
      }
      input[least + least / width_] = -1;
      ASSERT_EQ(config.least_magnitude(height_, width_, input.data(), stride), 1) << least;
    }
  }

 private:
  struct Tap {
    size_t y;
    size_t x;
    float weight;
  };

  static std::vector<float> Roots(size_t count) {
    std::vector<float> roots;
    for (size_t k = 0; k < count; k++) {
      const double angle = -2 * M_PI * static_cast<double>(k) / static_cast<double>(count);
      roots.push_back(static_cast<float>(std::cos(angle)));
      roots.push_back(static_cast<float>(std::sin(angle)));
    }
    return roots;
  }
};

}  // namespace quern::test

#endif
