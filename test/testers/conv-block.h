// What the testers of <quern/conv-ukernel.h> and <quern/winograd-ukernel.h> share.
#ifndef QUERN_TEST_TESTERS_CONV_BLOCK_H
#define QUERN_TEST_TESTERS_CONV_BLOCK_H

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "quern/conv-ukernel.h"
#include "test/support/floats.h"
#include "test/support/guarded-buffer.h"
#include "test/support/random.h"

namespace quern::test {

// A square window with "same" padding, over all the outputs of an image.
inline quern_conv_block SameBlock(size_t height, size_t width, size_t kernel = 3,
                                  size_t stride = 1) {
  quern_conv_block b = quern_default_conv_block();
  b.input_height = height;
  b.input_width = width;
  b.kernel_height = b.kernel_width = kernel;
  b.stride_height = b.stride_width = stride;
  b.padding_top = b.padding_left = kernel / 2;
  b.rows = (height - 1) / stride + 1;
  b.columns = b.output_width = (width - 1) / stride + 1;
  return b;
}

// Its outputs may lie wholly on the padding, on any side.
inline quern_conv_block RandomBlock(Random& random, bool is_plain_3x3 = false) {
  quern_conv_block b = SameBlock(random.Between(1, 7), random.Between(1, 12));
  if (!is_plain_3x3) {
    b.kernel_height = random.Between(1, 3);
    b.kernel_width = random.Between(1, 5);
    b.stride_height = random.Between(1, 3);
    b.stride_width = random.Between(1, 3);
    b.dilation_height = random.Between(1, 2);
    b.dilation_width = random.Between(1, 2);
  }
  b.padding_top = random.Between(0, 4);
  b.padding_left = random.Between(0, 4);
  b.first_row = random.Between(0, 2);
  b.first_column = random.Between(0, 2);
  b.rows = random.Between(1, b.input_height / b.stride_height + 4);
  b.columns = random.Between(1, b.input_width / b.stride_width + 4);
  b.output_width = b.first_column + b.columns + random.Between(0, 1);
  return b;
}

// The tensors of one convolution, and its result by the definition. The seed chooses their strides,
// their guards, the order of the weights and the epilogue. The input's gaps hold NaN.
class ConvProblem {
 public:
  // With `depthwise`, output c has the one input c.
  ConvProblem(const quern_conv_block& outputs, size_t output_channels, size_t input_channels,
              uint64_t seed, bool depthwise = false)
      : random(seed),
        guard(kBothGuards[seed % 2]),
        block(outputs),
        n(output_channels),
        k(input_channels),
        is_depthwise(depthwise),
        depth(depthwise ? 1 : k),
        taps(block.kernel_height * block.kernel_width),
        pixel_stride(k + random.Between(0, 1) * 3),
        row_stride(block.input_width * pixel_stride + random.Between(0, 1) * 5),
        output_stride(n + random.Between(0, 1) * 2),
        input((block.input_height - 1) * row_stride + (block.input_width - 1) * pixel_stride + k,
              guard),
        weights(random.Floats(n * depth * taps), guard),
        output(Span(output_stride), guard),
        bias_(random.Floats(n), guard),
        addend_(random.Floats(Span(n + 1)), guard) {
    for (size_t y = 0; y < block.input_height; y++) {
      for (size_t x = 0; x < block.input_width; x++) {
        std::generate_n(Pixel(y, x), k, [&] { return random.Float(); });
      }
    }
    const size_t order = random.Between(0, 2);  // OIHW, OHWI or HWIO.
    n_stride = order == 2 ? 1 : depth * taps;
    k_stride = order == 0 ? taps : order == 1 ? 1 : n;
    tap_stride = order == 0 ? 1 : order == 1 ? depth : depth * n;
    has_epilogue_ = random.Between(0, 4) != 0;
    if (has_epilogue_) {
      epilogue_.bias = random.Coin() ? bias_.data() : nullptr;
      epilogue_.addend = random.Pick<const float*>({nullptr, addend_.data(), output.data()});
      epilogue_.addend_stride = epilogue_.addend == output.data() ? output_stride : n + 1;
      epilogue_.min = random.Pick({-INFINITY, -0.5f});
      epilogue_.max = random.Pick({INFINITY, 2.0f});
    }
    Reset();
  }

  float* Pixel(size_t y, size_t x) const {
    return input.data() + y * row_stride + x * pixel_stride;
  }
  const quern_f32_gemm_epilogue* epilogue() const { return has_epilogue_ ? &epilogue_ : nullptr; }

  // Makes the output as it was before any call.
  void Reset() const {
    std::fill(output.begin(), output.end(), FloatOf(0xFFFFFFFF));
    if (epilogue_.addend == output.data()) {
      ForEachOutput([&](size_t, size_t, size_t c, size_t pixel) {
        output[pixel * output_stride + c] = addend_[pixel * (n + 1) + c];
      });
    }
  }

  // The four blocks that a cut along each axis leaves. Some may be empty.
  std::vector<quern_conv_block> Quarters() {
    const size_t rows = random.Between(0, block.rows);
    const size_t columns = random.Between(0, block.columns);
    std::vector<quern_conv_block> parts(4, block);
    for (size_t i = 0; i < 4; i++) {
      parts[i].first_row += i / 2 * rows;
      parts[i].rows = i / 2 == 0 ? rows : block.rows - rows;
      parts[i].first_column += i % 2 * columns;
      parts[i].columns = i % 2 == 0 ? columns : block.columns - columns;
    }
    return parts;
  }

  // Holds the output to the bound of a direct sum, or else to `of_peak` times the largest sum.
  // Outputs for which `may_be_spoilt(y, x)` are left out. All that is outside the block is
  // untouched.
  template <typename Spoilt>
  void Check(double of_peak, Spoilt may_be_spoilt) const {
    std::vector<Sum> sums;
    double peak = 1;
    ForEachOutput([&](size_t y, size_t x, size_t c, size_t pixel) {
      sums.push_back(SumAt(y, x, c, pixel));
      peak = std::fmax(peak, std::abs(sums.back().value));
    });
    std::vector<bool> written(output.size());
    size_t next = 0;
    size_t wrong = 0;
    ForEachOutput([&](size_t y, size_t x, size_t c, size_t pixel) {
      const Sum sum = sums[next++];
      const float actual = output[pixel * output_stride + c];
      written[pixel * output_stride + c] = true;
      const double expected = std::clamp<double>(sum.value, epilogue_.min, epilogue_.max);
      const double bound = of_peak != 0
                               ? of_peak * peak
                               : static_cast<double>(taps * depth + 2) * 0x1p-24 * sum.magnitude;
      const bool is_right = std::isnan(expected)
                                ? std::isnan(actual)
                                : may_be_spoilt(y, x) || std::abs(actual - expected) <= bound;
      if (!is_right && wrong++ == 0) {
        ADD_FAILURE() << actual << " for " << expected << " at " << y << ", " << x << ", " << c;
      }
    });
    for (size_t i = 0; i < output.size(); i++) {
      ASSERT_TRUE(written[i] || output.Untouched(i, i + 1)) << "element " << i << " was written";
    }
  }
  void Check(double of_peak = 0) const {
    Check(of_peak, [](size_t, size_t) { return false; });
  }

  // For a direct sum: `run(block)` is right, and gives the same bits in parts.
  template <typename Run>
  void CheckWholeAndInParts(Run run) {
    run(block);
    Check();
    const std::vector<float> whole = output.ToVector();
    Reset();
    for (const quern_conv_block& part : Quarters()) {
      run(part);
    }
    EXPECT_TRUE(std::equal(whole.begin(), whole.end(), output.begin(), [](float a, float b) {
      return BitsOf(a) == BitsOf(b) || (std::isnan(a) && std::isnan(b));
    }));
  }

  Random random;
  const Guard guard;
  const quern_conv_block block;
  const size_t n, k;
  const bool is_depthwise;
  const size_t depth;
  const size_t taps, pixel_stride, row_stride, output_stride;
  size_t n_stride, k_stride, tap_stride;
  const GuardedBuffer<float> input, weights, output;

 private:
  struct Sum {
    double value, magnitude;
  };

  size_t Span(size_t stride) const {
    return ((block.first_row + block.rows) * block.output_width - 1) * stride + n;
  }

  template <typename Visit>
  void ForEachOutput(Visit visit) const {
    for (size_t y = block.first_row; y < block.first_row + block.rows; y++) {
      for (size_t x = block.first_column; x < block.first_column + block.columns; x++) {
        for (size_t c = 0; c < n; c++) {
          visit(y, x, c, y * block.output_width + x);
        }
      }
    }
  }

  Sum SumAt(size_t y, size_t x, size_t c, size_t pixel) const {
    Sum sum = {0, 0};
    const auto add = [&](double term) { sum = {sum.value + term, sum.magnitude + std::abs(term)}; };
    add(epilogue_.bias != nullptr ? bias_[c] : 0);
    add(epilogue_.addend != nullptr ? addend_[pixel * (n + 1) + c] : 0);
    for (size_t tap = 0; tap < taps; tap++) {
      const size_t row = y * block.stride_height +
                         tap / block.kernel_width * block.dilation_height - block.padding_top;
      const size_t column = x * block.stride_width +
                            tap % block.kernel_width * block.dilation_width - block.padding_left;
      for (size_t i = 0; i < depth && row < block.input_height && column < block.input_width; i++) {
        add(double{Pixel(row, column)[is_depthwise ? c : i]} *
            weights[c * n_stride + i * k_stride + tap * tap_stride]);
      }
    }
    return sum;
  }

  const GuardedBuffer<float> bias_, addend_;
  quern_f32_gemm_epilogue epilogue_ = quern_default_f32_gemm_epilogue();
  bool has_epilogue_;
};

}  // namespace quern::test

#endif
