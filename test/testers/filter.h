#ifndef QUERN_TEST_TESTERS_FILTER_H
#define QUERN_TEST_TESTERS_FILTER_H

#include <gtest/gtest.h>

#include <vector>

#include "src/ukernels/image/f32_filter/filter.h"
#include "test/references/convert.h"
#include "test/support/guarded-buffer.h"
#include "test/support/setter.h"

namespace quern::test {

// Pixels are bytes and weights are sixteenths, so every order of summation is exact, and results
// include ties and values beyond both ends of u8.
class FilterMicrokernelTester {
  QUERN_SETTER(size_t, rows, 1)
  QUERN_SETTER(size_t, count, 64)
  QUERN_SETTER(size_t, mask_height, 3)
  QUERN_SETTER(size_t, mask_width, 3)
  QUERN_SETTER(size_t, step, 1)

  void Test(const quern_f32_filter_config& config) const {
    SCOPED_TRACE(testing::Message()
                 << rows_ << " x " << count_ << ", mask " << mask_height_ << " x " << mask_width_);
    for (const quern_type type : {quern_type_f32, quern_type_u16, quern_type_u8}) {
      Check<float>(config.ukernel, type);
      Check<float>(config.long_ukernel, type);
    }
    Check<float>(config.u32_ukernel, quern_type_u32);
    if (mask_height_ == 1 && count_ >= 2 * config.tile) {
      const auto line = [&](size_t, size_t count, const void* const* rows, size_t,
                            const quern_filter_mask* mask, quern_type, void* output, size_t) {
        config.line_ukernel(count, static_cast<const float*>(*rows), mask, 0,
                            static_cast<float*>(output));
      };
      Check<float>(line, quern_type_f32);
    }
    if (config.u8_ukernel != nullptr) {
      Check<uint8_t>(config.u8_ukernel, quern_type_u8);
      Check<uint8_t>(config.u8_ukernel, quern_type_f32);
    }
  }

  void TestFolded(const quern_f32_filter_config& config) const {
    SCOPED_TRACE(testing::Message() << count_ << ", mask " << mask_height_ << " x " << mask_width_);
    Random random(mask_height_);
    const Guard guard = kBothGuards[mask_height_ % 2];
    const auto weights = [&](size_t side, int unit) {
      std::vector<int> values((side + 1) / 2);
      for (int& value : values) {
        value = (static_cast<int>(random.Between(0, 20)) - 9) * unit;
      }
      return values;
    };
    const std::vector<int> down = weights(mask_height_, 311), across = weights(mask_width_, 1024);
    std::vector<uint32_t> vertical, horizontal;
    for (const int weight : down) {
      vertical.push_back(static_cast<uint16_t>(weight) * 0x10001U);
    }
    for (size_t k = 0; k < across.size(); k += 2) {
      const int second = across[std::min(k + 1, across.size() - 1)];
      horizontal.push_back(static_cast<uint16_t>(across[k]) | static_cast<uint32_t>(second) << 16);
    }
    const quern_folded_mask mask = {
        mask_height_, mask_width_, step_, vertical.data(), horizontal.data(), -77, 0x1p-18f,
        100.5f,       4096,        4096};

    const size_t length = count_ + (mask_width_ - 1) * step_;
    const GuardedBuffer<uint8_t> input(random.Integers<uint8_t>(mask_height_ * length), guard);
    std::vector<const void*> rows(mask_height_);
    for (size_t b = 0; b < mask_height_; b++) {
      rows[b] = &input[b * length];
    }
    std::vector<int16_t> expected_line(length);
    for (size_t i = 0; i < length; i++) {
      int sum = mask.offset;
      for (size_t k = 0; k < down.size(); k++) {
        const int both = input[k * length + i] + input[(mask_height_ - 1 - k) * length + i];
        sum += static_cast<int>(std::floor(both * down[k] / 512.0 + 0.5));
      }
      expected_line[i] = static_cast<int16_t>(sum);
    }
    const GuardedBuffer<int16_t> line(length, guard);
    config.fold_down(length, rows.data(), &mask, line.data());
    ASSERT_EQ(line.ToVector(), expected_line);

    std::vector<uint8_t> expected(count_);
    for (size_t i = 0; i < count_; i++) {
      double sum = 0;
      for (size_t k = 0; k < across.size(); k++) {
        sum += (line[i + k * step_] + line[i + (mask_width_ - 1 - k) * step_]) * across[k];
      }
      expected[i] = static_cast<uint8_t>(Element(quern_type_u8).Cast(mask.bias + mask.unit * sum));
    }
    const GuardedBuffer<uint8_t> output(count_, guard);
    config.fold_across(count_, line.data(), &mask, output.data());
    ASSERT_EQ(output.ToVector(), expected);
  }

 private:
  template <typename Pixel, typename Kernel>
  void Check(Kernel ukernel, quern_type type) const {
    Random random(rows_ + count_ + mask_height_);
    const Guard guard = kBothGuards[(rows_ + count_) % 2];
    const size_t length = count_ + (mask_width_ - 1) * step_;
    const std::vector<uint8_t> bytes =
        random.Integers<uint8_t>((rows_ + mask_height_ - 1) * length);
    const GuardedBuffer<Pixel> input({bytes.begin(), bytes.end()}, guard);
    std::vector<const void*> lines;
    for (size_t start = 0; start < bytes.size(); start += length) {
      lines.push_back(&input[start]);
    }
    std::vector<float> weights;
    std::vector<int16_t> pairs((mask_width_ + 1) / 2 * mask_height_ * 2);
    for (size_t a = 0; a < mask_width_; a++) {
      for (size_t b = 0; b < mask_height_; b++) {
        const int sixteenths = static_cast<int>(random.Between(0, 20)) - 9;
        weights.push_back(static_cast<float>(sixteenths) / 16);
        pairs[(a / 2 * mask_height_ + b) * 2 + a % 2] = static_cast<int16_t>(sixteenths * 2048);
      }
    }
    quern_filter_mask mask = {mask_height_, mask_width_, step_, weights.data(),
                              0x1p-15f,     4096,        4096,  8};
    if (sizeof(Pixel) == 1) {
      mask.weights = pairs.data();
    }

    const Element element(type);
    const size_t stride = count_ + 1;
    const GuardedBuffer<uint8_t> output((rows_ * stride - 1) * element.Size(), guard);
    std::vector<uint8_t> expected = output.ToVector();
    for (size_t y = 0; y < rows_; y++) {
      for (size_t i = 0; i < count_; i++) {
        int sum = 0;
        for (size_t a = 0; a < mask_width_; a++) {
          for (size_t b = 0; b < mask_height_; b++) {
            sum += bytes[(y + b) * length + i + a * step_] *
                   pairs[(a / 2 * mask_height_ + b) * 2 + a % 2];
          }
        }
        const double exact = sum * 0x1p-15;
        element.Store(expected.data(), static_cast<ptrdiff_t>(y * stride + i),
                      type == quern_type_u32 ? std::trunc(exact + 0.5) : exact);
      }
    }
    ukernel(rows_, count_, lines.data(), 0, &mask, type, output.data(), stride);
    ASSERT_EQ(output.ToVector(), expected) << sizeof(Pixel) << "-byte pixels to type " << type;
  }
};

}  // namespace quern::test

#endif
