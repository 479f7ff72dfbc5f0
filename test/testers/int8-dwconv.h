#ifndef QUERN_TEST_TESTERS_INT8_DWCONV_H
#define QUERN_TEST_TESTERS_INT8_DWCONV_H

#include <gtest/gtest.h>

#include "src/base/sizes.h"
#include "src/ukernels/channelwise/i8_dwconv/dwconv.h"
#include "test/references/int8.h"
#include "test/support/guarded-buffer.h"
#include "test/support/int8.h"

namespace quern::test {

// One row of outputs, with seeded, full-range data.
class Int8DwconvMicrokernelTester {
 public:
  Int8DwconvMicrokernelTester(const quern_i8_dwconv_config& config, Random& random, size_t columns,
                              size_t channels, size_t height = 3, size_t width = 3)
      : config_(config),
        random_(random),
        guard_(random.Pick({Guard::kAfter, Guard::kBefore})),
        columns_(columns),
        channels_(channels),
        panels_(size_divide_up(channels, config.panel_channels)),
        requantization_(random, channels, height * width),
        epilogue_(quern_int8_epilogue(&requantization_)),
        weights_(FullRangeInt8(random, channels * height * width)),
        filters_{weights_.data(), channels, height, width} {}

  // The window's top is row `phase` of the input, whose other rows must not matter.
  void TestCells(size_t phase, bool shrinking) {
    SCOPED_TRACE(testing::Message() << "phase " << phase);
    const std::vector<uint32_t> headers = PackHeaders(shrinking);
    const size_t unit = config_.unit, units = size_divide_up(phase + filters_.height, unit);
    const size_t span = columns_ + filters_.width - 1, panel_step = span * config_.cell_size;
    const GuardedBuffer input(FullRangeInt8(random_, units * unit * span * channels_), guard_);
    const GuardedBuffer<char> cells(units * panels_ * panel_step, guard_);
    std::vector<size_t> offsets;
    for (size_t u = 0; u < units; u++) {
      quern_i8_dwconv_unit rows = {};
      for (size_t i = 0; i < unit; i++) {
        rows.first[i] = &input[(u * unit + i) * span * channels_];
        rows.step[i] = channels_;
      }
      config_.interleave(&rows, span, channels_, &cells[u * panels_ * panel_step], panel_step);
      for (size_t x = 0; x < filters_.width; x++) {
        offsets.push_back(u * panels_ * panel_step + x * config_.cell_size);
      }
    }
    std::vector<char> packed(panels_ * offsets.size() * config_.cell_size);
    quern_pack_i8_dwconv_weights(&config_, &filters_, phase, packed.data());
    // The byte between two pixels must stay as it is.
    const size_t step = channels_ + 1;
    const GuardedBuffer<int8_t> output(columns_ * step - 1, guard_);
    const quern_i8_dwconv_row row = {columns_,   channels_,      offsets.size(), cells.data(),
                                     panel_step, offsets.data(), packed.data(),  headers.data(),
                                     shrinking,  &epilogue_,     output.data(),  step};
    config_.convolve(&row);
    ExpectOutput(output, step, 1, [&](size_t y, size_t x, size_t c) {
      return input[((phase + y) * span + x) * channels_ + c];
    });
  }

  // With so many pixels of padding on each side, if the rows are that long.
  void TestSlide(size_t stride, size_t before, size_t after) {
    SCOPED_TRACE(testing::Message() << "stride " << stride << ", pads " << before << " " << after);
    const std::vector<uint32_t> headers = PackHeaders(true);
    const size_t inside = size_sub((columns_ - 1) * stride + 3, before + after);
    const auto zero = static_cast<int8_t>(requantization_.input.zero_point);
    const size_t slack = random_.Coin() ? config_.panel_channels : 0;
    const GuardedBuffer input(FullRangeInt8(random_, 3 * inside * channels_ + slack), guard_);
    const GuardedBuffer padding(std::vector<int8_t>(config_.panel_channels, zero), guard_);
    std::vector<char> packed(panels_ * quern_count_i8_dwconv_slide_cells(&config_) *
                             config_.cell_size);
    quern_pack_i8_dwconv_slide(&config_, &filters_, packed.data());
    const GuardedBuffer<int8_t> output(columns_ * channels_, guard_);
    const auto row = [&](size_t y) { return input.data() + y * inside * channels_; };
    const quern_i8_dwconv_slide slide = {{row(0), row(1), row(2)},
                                         before,
                                         inside,
                                         slack != 0,
                                         padding.data(),
                                         stride,
                                         columns_,
                                         channels_,
                                         packed.data(),
                                         headers.data(),
                                         &epilogue_,
                                         output.data()};
    config_.slide(&slide);
    ExpectOutput(output, channels_, stride, [&](size_t y, size_t x, size_t c) {
      return x >= before && x - before < inside ? row(y)[(x - before) * channels_ + c] : zero;
    });
  }

 private:
  std::vector<uint32_t> PackHeaders(bool shrinking) {
    if (shrinking) {
      requantization_.Shrink();
      EXPECT_TRUE(quern_i8_dwconv_shrinks(&requantization_, channels_));
    }
    std::vector<uint32_t> headers(quern_i8_dwconv_headers_size(&config_, channels_) / 4);
    quern_pack_i8_dwconv_headers(&config_, &filters_, &requantization_, headers.data());
    return headers;
  }

  template <typename Input>
  void ExpectOutput(const GuardedBuffer<int8_t>& output, size_t step, size_t stride,
                    const Input& input) const {
    const size_t width = filters_.width, taps = filters_.height * width;
    std::vector<int8_t> expected(output.size(), -1);
    for (size_t x = 0; x < columns_; x++) {
      for (size_t c = 0; c < channels_; c++) {
        int64_t sum = 0;
        for (size_t tap = 0; tap < taps; tap++) {
          const int64_t value{input(tap / width, x * stride + tap % width, c)};
          sum += (value - requantization_.input.zero_point) * weights_[c * taps + tap];
        }
        expected[x * step + c] = ReferenceRequantize(requantization_, c, sum);
      }
    }
    EXPECT_EQ(output.ToVector(), expected) << columns_ << " columns of " << channels_;
  }

  const quern_i8_dwconv_config& config_;
  Random& random_;
  Guard guard_;
  size_t columns_, channels_, panels_;
  RandomRequantization requantization_;
  quern_epilogue epilogue_;
  std::vector<int8_t> weights_;
  quern_i8_dwconv_filters filters_;
};

}  // namespace quern::test

#endif
