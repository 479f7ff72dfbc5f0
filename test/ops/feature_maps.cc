// Upsampling, the transpose and the LSTM cell.
#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "quern/lstm.h"
#include "quern/transpose.h"
#include "quern/upsample.h"
#include "test/support/every-isa.h"
#include "test/support/operator.h"
#include "test/support/threads.h"
#include "test/testers/rows.h"

namespace quern::test {
namespace {

QUERN_EVERY_ISA_SUITE(FeatureMapTest);
QUERN_EVERY_ISA_SUITE(LargeFeatureMapTest);

void TestTranspose(size_t batch, size_t rows, size_t columns, size_t gap, size_t thread_count = 1) {
  SCOPED_TRACE(testing::Message() << rows << " x " << columns);
  const auto op =
      Make(quern_create_transpose, quern_delete_transpose, quern_default_transpose_options());
  const quern_threads threads = Threads(thread_count);
  const Rows x = RandomRows(batch * rows, columns);
  const StridedRows input(x, gap, kBothGuards[rows % 2]);
  const StridedRows output(batch * columns, rows, gap, kBothGuards[columns % 2]);
  ExpectSuccess(quern_run_transpose(op.get(), batch, rows, columns, input.data(), input.stride(),
                                    output.data(), output.stride(), &threads));
  ASSERT_TRUE(output.GapsAreUntouched());
  for (size_t r = 0; r < x.size(); r++) {
    for (size_t c = 0; c < columns; c++) {
      ASSERT_EQ(output.At(r / rows * columns + c, r % rows), x[r][c]);
    }
  }
}

TEST_P(FeatureMapTest, TransposeOfAnyChannelCount) {
  for (const size_t channels : {1, 2, 3, 4, 5, 8, 17}) {
    for (const size_t gap : {0, 1}) {
      TestTranspose(2, channels, 35, gap);
      TestTranspose(2, 35, channels, gap);
    }
    TestTranspose(3, channels, 2, 0);
  }
}

TEST_P(LargeFeatureMapTest, TransposeOnThreads) {
  for (const size_t channels : {3, 257}) {
    TestTranspose(2, channels, 70000 / channels, 0, 3);
    TestTranspose(2, 70000 / channels, channels, 0, 3);
  }
  TestTranspose(2000, 5, 7, 1, 2);
}

// A position in the input, as a fraction.
struct Position {
  int64_t numerator, denominator;
};

// For a size, with no scale. Where the sizes are this small, PyTorch's rounding shows only in ties,
// which python/tests/test_feature_maps.py checks.
Position PositionOf(quern_upsample_coordinates coordinates, int64_t i, int64_t n, int64_t m) {
  Position p = {(2 * i + 1) * n - m, 2 * m};
  if (coordinates == quern_upsample_coordinates_asymmetric) {
    p = {i * n, m};
  } else if (coordinates == quern_upsample_coordinates_align_corners) {
    p = {i * (n - 1), std::max<int64_t>(m - 1, 1)};
  } else if (coordinates == quern_upsample_coordinates_pytorch_half_pixel && m == 1) {
    p = {0, 1};
  }
  return {std::clamp<int64_t>(p.numerator, 0, (n - 1) * p.denominator), p.denominator};
}

// What each input weighs in output i.
std::vector<double> WeightsOf(const quern_upsample2d_options& o, size_t i, size_t n, size_t m) {
  const auto [a, b] = PositionOf(o.coordinates, static_cast<int64_t>(i), static_cast<int64_t>(n),
                                 static_cast<int64_t>(m));
  const int64_t nearest[] = {a / b, (a + b - 1) / b, (2 * a + b - 1) / (2 * b),
                             (2 * a + b) / (2 * b)};
  std::vector<double> weights;
  for (int64_t j = 0; weights.size() < n; j++) {
    const double tent = 1 - static_cast<double>(std::abs(a - j * b)) / static_cast<double>(b);
    weights.push_back(o.mode == quern_upsample_mode_bilinear ? std::max(tent, 0.0)
                      : j == nearest[o.rounding]             ? 1
                                                             : 0);
  }
  return weights;
}

void TestUpsample(quern_upsample2d_options o, size_t height, size_t width, size_t gap,
                  size_t thread_count) {
  const size_t pixels = o.output_height * o.output_width;
  const Rows x = RandomRows(2 * height * width, o.channels, -1, 1);
  const StridedRows input(x, 2 * gap);
  const StridedRows output(2 * pixels, o.channels, gap);
  o.input_pixel_stride = gap != 0 ? input.stride() : 0;
  o.output_pixel_stride = gap != 0 ? output.stride() : 0;
  const auto op = Make(quern_create_upsample2d, quern_delete_upsample2d, o);
  size_t size = 0;
  ExpectSuccess(
      quern_get_upsample2d_workspace_size(op.get(), 2, height, width, thread_count, &size));
  const GuardedBuffer<char> workspace(size);
  const quern_threads threads = Threads(thread_count);
  ExpectSuccess(quern_run_upsample2d(op.get(), 2, height, width, input.data(), output.data(),
                                     workspace.data(), size, &threads));
  ASSERT_TRUE(output.GapsAreUntouched());
  for (size_t p = 0; p < 2 * pixels; p++) {
    const auto down = WeightsOf(o, p % pixels / o.output_width, height, o.output_height);
    const auto across = WeightsOf(o, p % o.output_width, width, o.output_width);
    for (size_t c = 0; c < o.channels; c++) {
      double sum = 0;
      for (size_t q = 0; q < height * width; q++) {
        sum += down[q / width] * across[q % width] * x[p / pixels * height * width + q][c];
      }
      ASSERT_NEAR(output.At(p, c), sum, o.mode == quern_upsample_mode_bilinear ? 0x1p-21 : 0);
    }
  }
}

TEST_P(FeatureMapTest, UpsampleInEveryConvention) {
  Random random;
  for (size_t i = 0; i < 50; i++) {
    SCOPED_TRACE(i);
    quern_upsample2d_options o = quern_default_upsample2d_options();
    o.channels = random.Pick<size_t>({1, 3, 17});
    o.output_height = random.Between(1, 8);
    o.output_width = random.Between(1, 8);
    o.coordinates = static_cast<quern_upsample_coordinates>(1 + i % 5);
    o.rounding = static_cast<quern_upsample_rounding>(i % 4);
    o.mode = i < 20 ? quern_upsample_mode_nearest : quern_upsample_mode_bilinear;
    const size_t height = random.Between(1, 4);
    TestUpsample(o, height, random.Between(1, 5), i % 3 / 2, 1);
  }
}

TEST_P(LargeFeatureMapTest, UpsampleOnThreads) {
  quern_upsample2d_options o = quern_default_upsample2d_options();
  o.channels = 300;
  o.output_height = 23;
  o.output_width = 16;
  o.coordinates = quern_upsample_coordinates_half_pixel;
  for (const auto mode : {quern_upsample_mode_nearest, quern_upsample_mode_bilinear}) {
    o.mode = mode;
    TestUpsample(o, 4, 2, 0, 3);
  }
}

TEST(Upsample, SizesFollowTheScale) {
  quern_upsample2d_options o = quern_default_upsample2d_options();
  quern_upsample2d* refused = nullptr;
  o.channels = 1;
  o.scale_height = 0.6;
  EXPECT_EQ(quern_create_upsample2d(&o, &refused), quern_status_invalid_shape);
  o.scale_width = NAN;
  EXPECT_EQ(quern_create_upsample2d(&o, &refused), quern_status_invalid_scale);
  o.scale_width = 2.5;
  const auto op = Make(quern_create_upsample2d, quern_delete_upsample2d, o);
  size_t height = 0;
  size_t width = 0;
  const auto size = [&](size_t h, size_t w) {
    return quern_get_upsample2d_output_size(op.get(), h, w, &height, &width);
  };
  ExpectSuccess(size(4, 3));
  EXPECT_EQ(size(1, 3), quern_status_input_too_small);
  EXPECT_EQ(size(4, 0), quern_status_invalid_shape);
  EXPECT_EQ(size(4, QUERN_MAX_NN_DIMENSION), quern_status_size_overflow);
  EXPECT_EQ(height, 2);
  EXPECT_EQ(width, 7);
}

void TestLstm(size_t batch, size_t inputs, size_t h, bool is_onnx, bool has_extras,
              size_t thread_count) {
  Random random(h);
  const std::vector<float> w = random.Floats(4 * h * inputs, -0.5f, 0.5f);
  const std::vector<float> r = random.Floats(4 * h * h, -0.2f, 0.2f);
  const float extent = has_extras ? 1 : 0;
  const std::vector<float> bias = random.Floats(4 * h, -extent, extent);
  const std::vector<float> peepholes = random.Floats(3 * h, -extent, extent);
  quern_lstm_cell_options o = quern_default_lstm_cell_options();
  o.input_channels = inputs;
  o.hidden_channels = h;
  o.gate_order = is_onnx ? quern_gate_order_iofg : quern_gate_order_ifgo;
  const auto op = Make(quern_create_lstm_cell, quern_delete_lstm_cell, o, w.data(), r.data(),
                       has_extras ? bias.data() : nullptr, has_extras ? peepholes.data() : nullptr);
  size_t size = 0;
  ExpectSuccess(quern_get_lstm_cell_workspace_size(op.get(), batch, thread_count, &size));
  const GuardedBuffer<char> workspace(size);
  const quern_threads threads = Threads(thread_count);
  const GuardedBuffer<float> x(random.Floats(batch * inputs));
  const std::vector<float> hidden = random.Floats(batch * h);
  const std::vector<float> cell = random.Floats(batch * h, -2, 2);
  const GuardedBuffer<float> next_hidden(hidden);
  const GuardedBuffer<float> next_cell(cell);
  ExpectSuccess(quern_run_lstm_cell(op.get(), batch, x.data(), next_hidden.data(), next_cell.data(),
                                    next_hidden.data(), next_cell.data(), workspace.data(), size,
                                    &threads));

  const std::string gates = is_onnx ? "iofg" : "ifgo";
  const std::string peeping = is_onnx ? "iof" : "ifo";
  for (size_t at = 0; at < batch * h; at++) {
    const auto sum = [&](char gate) {
      const size_t n = gates.find(gate) * h + at % h;
      double total = bias[n];
      for (size_t k = 0; k < inputs + h; k++) {
        total += k < h ? double{r[n * h + k]} * hidden[at / h * h + k]
                       : double{w[n * inputs + k - h]} * x[at / h * inputs + k - h];
      }
      return total;
    };
    const auto opening = [&](char gate, double state) {
      return 1 / (1 + std::exp(-sum(gate) - peepholes[peeping.find(gate) * h + at % h] * state));
    };
    const double c =
        opening('f', cell[at]) * cell[at] + opening('i', cell[at]) * std::tanh(sum('g'));
    ASSERT_NEAR(next_cell[at], c, 3e-6);
    ASSERT_NEAR(next_hidden[at], opening('o', c) * std::tanh(c), 3e-6);
  }
}

TEST_P(FeatureMapTest, LstmCellInBothOrders) {
  for (const bool is_onnx : {false, true}) {
    TestLstm(1, 7, 19, is_onnx, true, 1);
    TestLstm(3, 20, 2, is_onnx, false, 1);
  }
}

TEST_P(LargeFeatureMapTest, LstmCellOnThreads) { TestLstm(130, 9, 33, false, true, 3); }

}  // namespace
}  // namespace quern::test
