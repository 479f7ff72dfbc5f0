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
    std::vector<uint32_t> starts(outputs_);
    for (size_t i = 1; i < outputs_; i++) {
      starts[i] = starts[i - 1] + 2 * random.Between(0, taps_ / 2);
    }
    // The last windows may pass the end of the row.
    const size_t width = starts.back() + random.Between(1, taps_);
    std::vector<int32_t> weights = Weights(random, outputs_);
    const size_t input_size = width * channels_;
    const size_t output_size = outputs_ * channels_;
    const size_t rows = random.Coin() ? config.rows : random.Between(1, config.rows);
    const Guard guard = kBothGuards[outputs_ % 2];
    const GuardedBuffer<uint8_t> input(random.Integers<uint8_t>(rows * input_size), guard);
    const GuardedBuffer<uint8_t> output(rows * (output_size + 1) - 1, guard);
    std::vector<uint8_t> expected = output.ToVector();
    for (size_t i = 0; i < rows * output_size; i++) {
      const size_t y = i / output_size;
      const size_t x = i % output_size / channels_;
      int64_t sum = 0;
      for (size_t tap = 0; tap < taps_; tap++) {
        if (starts[x] + tap < width) {
          sum += int64_t{weights[x * taps_ + tap]} *
                 input[(y * width + starts[x] + tap) * channels_ + i % channels_];
        } else {
          weights[x * taps_ + tap] = 0;
        }
      }
      expected[i + y] = RoundToPixel(sum);
    }

    std::vector<const uint8_t*> inputs;
    std::vector<uint8_t*> outputs;
    for (size_t y = 0; y < config.rows; y++) {
      inputs.push_back(&input[y % rows * input_size]);
      outputs.push_back(&output[y % rows * (output_size + 1)]);
    }
    const GuardedBuffer<uint32_t> packed(Pack(config, weights));
    const GuardedBuffer<uint32_t> guarded_starts(starts);
    const quern_resize_windows windows = {width, outputs_, taps_, guarded_starts.data(),
                                          packed.data()};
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
    config.vertical(outputs_, taps_, inputs.data(), Pack(config, weights).data(), output.data());
    ASSERT_EQ(output.ToVector(), expected);
  }

 private:
  std::vector<int32_t> Weights(Random& random, size_t windows) const {
    const float largest = 0x1.fp22f / static_cast<float>(taps_);
    const std::vector<float> values = random.Floats(windows * taps_, -largest / 2, largest);
    return {values.begin(), values.end()};
  }

  static std::vector<uint32_t> Pack(const quern_u8_resize_config& config,
                                    const std::vector<int32_t>& weights) {
    std::vector<uint32_t> packed(weights.begin(), weights.end());
    quern_pack_resize_weights(&config, packed.size(), packed.data());
    return packed;
  }
};

}  // namespace quern::test

#endif
