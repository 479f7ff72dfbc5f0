#ifndef QUERN_TEST_TESTERS_RESIZE_H
#define QUERN_TEST_TESTERS_RESIZE_H

#include <gtest/gtest.h>

#include <vector>

#include "src/ukernels/image/u8_resize/resize.h"
#include "test/references/resize.h"
#include "test/support/guarded-buffer.h"
#include "test/support/random.h"
#include "test/support/setter.h"

namespace quern::test {

// The weights are random, and large enough for results beyond both ends of u8.
class ResizeMicrokernelTester {
  QUERN_SETTER(size_t, outputs, 1)
  QUERN_SETTER(size_t, taps, 4)
  QUERN_SETTER(size_t, channels, 1)

  void TestHorizontal(const quern_u8_resize_config& config) const {
    SCOPED_TRACE(testing::Message() << outputs_ << " x " << channels_ << ", taps " << taps_);
    Random random(outputs_ + taps_);
    const std::vector<quern_resize_window> spans = Windows(random);
    const size_t width = spans.back().start + spans.back().taps;
    std::vector<int32_t> weights = Weights(random, outputs_);
    const size_t input_size = width * channels_;
    const size_t output_size = outputs_ * channels_;
    const size_t group = quern_resize_rows(&config, channels_);
    const size_t rows = random.Coin() ? group : random.Between(1, group);
    const Guard guard = kBothGuards[outputs_ % 2];
    const GuardedBuffer<uint8_t> input(random.Integers<uint8_t>(rows * input_size), guard);
    const GuardedBuffer<uint8_t> output(rows * (output_size + 1) - 1, guard);
    std::vector<uint8_t> expected = output.ToVector();
    for (size_t i = 0; i < rows * output_size; i++) {
      const size_t y = i / output_size;
      const size_t x = i % output_size / channels_;
      int64_t sum = 0;
      for (size_t tap = 0; tap < taps_; tap++) {
        if (tap < spans[x].taps) {
          sum += int64_t{weights[x * taps_ + tap]} *
                 input[(y * width + spans[x].start + tap) * channels_ + i % channels_];
        } else {
          weights[x * taps_ + tap] = 0;
        }
      }
      expected[i + y] = RoundToPixel(sum);
    }

    std::vector<const uint8_t*> inputs;
    std::vector<uint8_t*> outputs;
    for (size_t y = 0; y < group; y++) {
      inputs.push_back(&input[y % rows * input_size]);
      outputs.push_back(&output[y % rows * (output_size + 1)]);
    }
    const GuardedBuffer<uint32_t> packed({weights.begin(), weights.end()}, guard);
    const GuardedBuffer<quern_resize_window> each(spans);
    for (size_t x = 0; x < outputs_; x++) {
      quern_pack_horizontal_weights(&config, &each[x], &packed[x * taps_]);
    }
    const quern_resize_windows windows = {width, outputs_, taps_, each.data(), packed.data()};
    const GuardedBuffer<char> scratch((quern_resize_scratch_size(&config, taps_, channels_) + 63) /
                                      64 * 64);
    config.horizontal(&windows, channels_, inputs.data(), outputs.data(), scratch.data());
    ASSERT_EQ(output.ToVector(), expected);
  }

  void TestVertical(const quern_u8_resize_config& config) const {
    SCOPED_TRACE(testing::Message() << outputs_ << " bytes, taps " << taps_);
    Random random(outputs_ + taps_);
    const Guard guard = kBothGuards[taps_ / 2 % 2];
    const std::vector<int32_t> weights = Weights(random, 1);
    const GuardedBuffer<uint8_t> input(random.Integers<uint8_t>(taps_ * outputs_), guard);
    std::vector<const uint8_t*> inputs(taps_);
    std::vector<int64_t> sums(outputs_);
    for (size_t tap = 0; tap < taps_; tap++) {
      inputs[tap] = input.data() + tap * outputs_;
      for (size_t i = 0; i < outputs_; i++) {
        sums[i] += int64_t{weights[tap]} * inputs[tap][i];
      }
    }
    std::vector<uint8_t> expected(outputs_);
    std::transform(sums.begin(), sums.end(), expected.begin(), RoundToPixel);
    const GuardedBuffer<uint8_t> output(outputs_, guard);
    std::vector<uint32_t> packed(weights.begin(), weights.end());
    quern_pack_vertical_weights(&config, taps_, packed.data());
    config.vertical(outputs_, taps_, inputs.data(), packed.data(), output.data());
    ASSERT_EQ(output.ToVector(), expected);
  }

  // Each part keeps 1 to 16 of its bytes.
  void TestGather(const quern_u8_resize_config& config) const {
    Random random(outputs_);
    const size_t count = outputs_ * QUERN_GATHER_GROUP;
    const GuardedBuffer<uint8_t> input(random.Integers<uint8_t>(20), kBothGuards[outputs_ % 2]);
    const GuardedBuffer<size_t> from(count), to(count);
    const GuardedBuffer<uint8_t> picks(count * QUERN_GATHER_PART);
    std::vector<uint8_t> expected;
    for (size_t i = 0; i < count; i++) {
      from[i] = random.Between(0, input.size() - QUERN_GATHER_PART);
      to[i] = i == 0 ? 0 : to[i - 1] + random.Between(1, QUERN_GATHER_PART);
      expected.resize(to[i]);
      for (size_t j = i * QUERN_GATHER_PART; j < (i + 1) * QUERN_GATHER_PART; j++) {
        picks[j] = static_cast<uint8_t>(random.Between(0, QUERN_GATHER_PART - 1));
        expected.push_back(input[from[i] + picks[j]]);
      }
    }
    const GuardedBuffer<uint8_t> output(expected.size());
    const quern_gather gather = {count, from.data(), to.data(), picks.data()};
    config.gather(&gather, input.data(), output.data());
    ASSERT_EQ(output.ToVector(), expected);
  }

  void TestBlend(const quern_u8_resize_config& config) const {
    Random random(outputs_);
    const size_t n = outputs_;
    const Guard guard = kBothGuards[n % 2];
    const GuardedBuffer<uint8_t> x(random.Integers<uint8_t>(4 * n), guard);
    const GuardedBuffer<uint8_t> right(random.Integers<uint8_t>(n), guard);
    const auto bottom = random.Pick<uint32_t>({0, 128, 255, random.Bits() % 256});
    std::vector<uint8_t> expected(n);
    for (size_t i = 0; i < n; i++) {
      expected[i] = Blend(right[i], bottom, {x[i], x[n + i], x[2 * n + i], x[3 * n + i]});
    }
    const quern_corners corners = {x.data(), x.data() + n, x.data() + 2 * n, x.data() + 3 * n};
    const GuardedBuffer<uint8_t> output(n, guard);
    config.blend(n, &corners, right.data(), bottom, output.data());
    ASSERT_EQ(output.ToVector(), expected) << n;
  }

 private:
  std::vector<quern_resize_window> Windows(Random& random) const {
    std::vector<quern_resize_window> windows(outputs_);
    size_t start = 0;
    size_t end = 0;
    for (quern_resize_window& window : windows) {
      end = random.Between(std::max(end, start + 1), start + taps_);
      window.start = static_cast<uint32_t>(start);
      window.taps = static_cast<uint32_t>(end - start);
      start += 2 * random.Between(0, window.taps / 2);
    }
    return windows;
  }

  std::vector<int32_t> Weights(Random& random, size_t windows) const {
    const float largest = 0x1.fp22f / static_cast<float>(taps_);
    const std::vector<float> values = random.Floats(windows * taps_, -largest / 2, largest);
    return {values.begin(), values.end()};
  }
};

}  // namespace quern::test

#endif
