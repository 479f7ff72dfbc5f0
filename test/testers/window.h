#ifndef QUERN_TEST_TESTERS_WINDOW_H
#define QUERN_TEST_TESTERS_WINDOW_H

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "src/ukernels/window.h"
#include "test/support/guarded-buffer.h"
#include "test/support/random.h"
#include "test/support/setter.h"

namespace quern::test {

enum class Window { f32_igemm, f32_dwconv, f32_maxpool, f32_avgpool };

class WindowMicrokernelTester {
  QUERN_SETTER(size_t, images, 1)
  QUERN_SETTER(size_t, rows, 1)
  QUERN_SETTER(size_t, columns, 1)
  QUERN_SETTER(size_t, stride, 1)
  QUERN_SETTER(size_t, tap_rows, 2)
  QUERN_SETTER(size_t, tap_columns, 3)
  QUERN_SETTER(size_t, depth, 5)
  QUERN_SETTER(size_t, channels, 1)
  // Adds a bias, adds the output to itself, and clamps.
  QUERN_SETTER(bool, fused, false)
  // The share of the inputs that are NaN.
  QUERN_SETTER(float, nans, 0)

  explicit WindowMicrokernelTester(Window kind) : kind_(kind) {}

  template <typename Config>
  void Test(const Config& config) const {
    SCOPED_TRACE(testing::Message() << columns_ << " columns, " << channels_ << " channels");
    for (const Guard guard : kBothGuards) {
      TestAgainst(config.ukernel, (channels_ + config.lanes - 1) / config.lanes * config.lanes,
                  guard);
    }
  }

 private:
  size_t InputsInTap() const { return kind_ == Window::f32_igemm ? depth_ : channels_; }

  double Reference(const quern_window_region& r, const float* window, size_t c,
                   size_t width) const {
    double result = kind_ == Window::f32_maxpool ? -INFINITY : 0;
    for (size_t tap = 0; tap < tap_rows_ * tap_columns_; tap++) {
      const size_t y = tap / tap_columns_;
      const size_t x = tap % tap_columns_;
      const float* in = window + y * r.tap_rows.input_step + x * r.tap_columns.input_step;
      const float* w = r.weights + y * r.tap_rows.weight_step + x * r.tap_columns.weight_step + c;
      if (kind_ == Window::f32_igemm) {
        for (size_t k = 0; k < depth_; k++) {
          result += double{in[k]} * w[k * width];
        }
      } else if (kind_ == Window::f32_dwconv) {
        result += double{in[c]} * *w;
      } else if (kind_ == Window::f32_avgpool) {
        result += in[c] / static_cast<double>(tap_rows_ * tap_columns_);
      } else if (std::isnan(in[c]) || in[c] > result) {
        result = in[c];
      }
    }
    return result;
  }

  void TestAgainst(quern_window_ukernel_fn ukernel, size_t width, Guard guard) const {
    // Windows overlap, and outputs have a gap of one between them.
    const size_t pixel = InputsInTap();
    const size_t input_row =
        (columns_ * stride_ - (stride_ - 1) + std::max<size_t>(tap_columns_, 1) - 1) * pixel;
    const size_t input_image = (rows_ + std::max<size_t>(tap_rows_, 1) - 1) * input_row;
    const size_t step = channels_ + 1;
    const size_t pixels = images_ * rows_ * columns_;
    const size_t tap_size = width * (kind_ == Window::f32_igemm ? depth_ : 1);
    Random random(channels_ + pixels);
    const GuardedBuffer<float> input(random.Floats(images_ * input_image), guard);
    for (float& value : input) {
      value = random.Float(0, 1) < nans_ ? NAN : value;
    }
    const GuardedBuffer<float> weights(random.Floats(tap_rows_ * tap_columns_ * tap_size), guard);
    const GuardedBuffer<float> bias(random.Floats(channels_), guard);
    const std::vector<float> before = random.Floats(std::max<size_t>(pixels * step, 1) - 1);
    const GuardedBuffer<float> output(before, guard);
    const float limit = fused_ ? 1.0f : INFINITY;
    const quern_window_region region = {
        {images_, input_image, rows_ * columns_ * step},
        {rows_, input_row, columns_ * step},
        {columns_, stride_ * pixel, step},
        {tap_rows_, input_row, tap_columns_ * tap_size},
        {tap_columns_, pixel, tap_size},
        depth_,
        channels_,
        input.data(),
        weights.data(),
        fused_ ? bias.data() : nullptr,
        fused_ ? output.data() : nullptr,
        output.data(),
        -limit,
        limit,
    };
    ukernel(&region);

    for (size_t i = 0; i < output.size(); i++) {
      const size_t p = i / step;
      const size_t c = i % step;
      double expected = before[i];
      if (c < channels_) {
        const float* window = input.data() + p / columns_ / rows_ * input_image +
                              p / columns_ % rows_ * input_row + p % columns_ * stride_ * pixel;
        expected = Reference(region, window, c, width) + (fused_ ? expected + bias[c] : 0);
        expected = std::isnan(expected) ? expected : std::clamp<double>(expected, -limit, limit);
      }
      ASSERT_TRUE(output[i] == expected || std::abs(output[i] - expected) < 1e-5 ||
                  (std::isnan(output[i]) && std::isnan(expected)))
          << output[i] << " for " << expected << " at pixel " << p << ", channel " << c;
    }
  }

  Window kind_;
};

}  // namespace quern::test

#endif
