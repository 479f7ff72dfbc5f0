#ifndef QUERN_TEST_TESTERS_INTERLEAVE_H
#define QUERN_TEST_TESTERS_INTERLEAVE_H

#include <gtest/gtest.h>

#include <vector>

#include "src/ukernels/image/interleave/interleave.h"
#include "test/support/guarded-buffer.h"
#include "test/support/random.h"
#include "test/support/setter.h"

namespace quern::test {

class InterleaveMicrokernelTester {
  QUERN_SETTER(size_t, batch, 1)
  QUERN_SETTER(size_t, element_size, 1)
  // The planes lie last first.
  QUERN_SETTER(bool, reversed, false)

  void Test(const quern_interleave_config& config) const {
    for (size_t channels = 2; channels <= QUERN_MAX_INTERLEAVED; channels++) {
      SCOPED_TRACE(testing::Message() << batch_ << " pixels of " << channels);
      TestChannels(config, channels, kBothGuards[reversed_ ? 1 : 0]);
    }
  }

  void TestTranspose(const quern_interleave_config& config, size_t columns) const {
    const Guard guard = kBothGuards[columns % 2];
    const GuardedBuffer<uint8_t> input(Random(columns).Integers<uint8_t>(batch_ * columns), guard);
    const GuardedBuffer<uint8_t> output(columns * (batch_ + 1) - 1, guard);
    std::vector<uint8_t> expected = output.ToVector();
    for (size_t i = 0; i < input.size(); i++) {
      expected[i % columns * (batch_ + 1) + i / columns] = input[i];
    }
    config.transpose(batch_, columns, input.data(), columns, output.data(), batch_ + 1);
    ASSERT_EQ(output.ToVector(), expected) << batch_ << " x " << columns;
  }

  void TestReverse(const quern_interleave_config& config) const {
    const std::vector<uint8_t> bytes = Random(batch_).Integers<uint8_t>(batch_);
    const GuardedBuffer<uint8_t> input(bytes, kBothGuards[batch_ % 2]);
    const GuardedBuffer<uint8_t> output(batch_, kBothGuards[batch_ % 2]);
    config.reverse(batch_, input.data(), output.data());
    ASSERT_EQ(output.ToVector(), std::vector(bytes.rbegin(), bytes.rend()));
  }

 private:
  void TestChannels(const quern_interleave_config& config, size_t channels, Guard guard) const {
    const size_t pitch = (batch_ + 1) * element_size_;
    const GuardedBuffer<uint8_t> pixels(
        Random(batch_).Integers<uint8_t>(batch_ * channels * element_size_), guard);
    const GuardedBuffer<uint8_t> planes(channels * pitch - element_size_, guard);
    std::vector<uint8_t> expected = planes.ToVector();
    for (size_t i = 0; i < pixels.size(); i++) {
      const size_t element = i / element_size_;
      const size_t plane = reversed_ ? channels - 1 - element % channels : element % channels;
      expected[plane * pitch + element / channels * element_size_ + i % element_size_] = pixels[i];
    }

    uint8_t* first = planes.data() + (reversed_ ? (channels - 1) * pitch : 0);
    const ptrdiff_t stride = static_cast<ptrdiff_t>(pitch) * (reversed_ ? -1 : 1);
    config.split(batch_, channels, element_size_, pixels.data(), first, stride);
    ASSERT_EQ(planes.ToVector(), expected);
    const GuardedBuffer<uint8_t> merged(pixels.size(), guard);
    config.merge(batch_, channels, element_size_, merged.data(), first, stride);
    ASSERT_EQ(merged.ToVector(), pixels.ToVector());
  }
};

}  // namespace quern::test

#endif
