#include "quern/conv-transpose2d.h"

#include <gtest/gtest.h>

#include <memory>
#include <vector>

#include "test/support/epilogue.h"
#include "test/support/every-isa.h"
#include "test/support/floats.h"
#include "test/support/guarded-buffer.h"
#include "test/support/random.h"
#include "test/support/slices.h"
#include "test/support/threads.h"

namespace quern::test {
namespace {

QUERN_EVERY_ISA_SUITE(ConvTranspose2dTest);
QUERN_EVERY_ISA_SUITE(ConvTranspose2dLargeTest);

using Options = quern_conv_transpose2d_options;
using Layer = std::unique_ptr<quern_conv_transpose2d, decltype(&quern_delete_conv_transpose2d)>;

Layer Create(const Options& o, const float* weights, const float* bias = nullptr) {
  quern_conv_transpose2d* op = nullptr;
  EXPECT_EQ(quern_create_conv_transpose2d(&o, weights, bias, &op), quern_status_success);
  return {op, quern_delete_conv_transpose2d};
}

struct Case {
  Options o;
  size_t batch, height, width;

  // These two are before the padding is cut.
  size_t WholeHeight() const {
    return (height - 1) * o.stride_height + (o.kernel_height - 1) * o.dilation_height + 1 +
           o.output_padding_height;
  }
  size_t WholeWidth() const {
    return (width - 1) * o.stride_width + (o.kernel_width - 1) * o.dilation_width + 1 +
           o.output_padding_width;
  }
  size_t Rows() const { return WholeHeight() - o.padding_top - o.padding_bottom; }
  size_t Columns() const { return WholeWidth() - o.padding_left - o.padding_right; }
};

// Each input adds its products to the outputs, in double.
std::vector<double> Scatter(const Case& t, const std::vector<float>& input,
                            const std::vector<float>& weights) {
  const Options& o = t.o;
  const size_t taps = o.kernel_height * o.kernel_width, outputs = o.output_channels / o.groups;
  const size_t rows = t.Rows(), columns = t.Columns();
  std::vector<double> sums(t.batch * rows * columns * o.output_channels);
  for (size_t at = 0; at < input.size(); at++) {
    const size_t pixel = at / o.input_channels, channel = at % o.input_channels;
    const size_t first = channel / (o.input_channels / o.groups) * outputs;
    for (size_t tap = 0; tap < taps; tap++) {
      // On the padding before, these wrap, and so are out of range too.
      const size_t y = pixel / t.width % t.height * o.stride_height +
                       tap / o.kernel_width * o.dilation_height - o.padding_top;
      const size_t x = pixel % t.width * o.stride_width + tap % o.kernel_width * o.dilation_width -
                       o.padding_left;
      const size_t target = (pixel / t.width / t.height * rows + y) * columns + x;
      for (size_t j = 0; j < outputs && y < rows && x < columns; j++) {
        sums[target * o.output_channels + first + j] +=
            double{input[at]} * weights[(channel * outputs + j) * taps + tap];
      }
    }
  }
  return sums;
}

// With a random bias, residual and pixel strides.
void Check(Random& random, Case t) {
  Options& o = t.o;
  const size_t channels = o.output_channels, count = t.batch * t.Rows() * t.Columns() * channels;
  const bool has_residual = random.Coin(), in_place = has_residual && random.Coin();
  o.input_pixel_stride = random.Pick<size_t>({0, o.input_channels + 3});
  o.output_pixel_stride = random.Pick<size_t>({0, channels + 1});
  o.residual_pixel_stride = in_place ? o.output_pixel_stride : channels + random.Between(0, 2);
  const std::vector<float> input = random.Floats(t.batch * t.height * t.width * o.input_channels);
  const std::vector<float> weights =
      random.Floats(o.input_channels * channels / o.groups * o.kernel_height * o.kernel_width);
  const std::vector<float> bias = random.Floats(random.Coin() ? channels : 0);
  const std::vector<float> residual = random.Floats(count);
  const Layer op =
      Create(o, GuardedBuffer<float>(weights).data(), bias.empty() ? nullptr : bias.data());
  size_t rows = 0, columns = 0;
  ASSERT_EQ(quern_get_conv_transpose2d_output_size(op.get(), t.height, t.width, &rows, &columns),
            quern_status_success);
  ASSERT_EQ(std::pair(rows, columns), std::pair(t.Rows(), t.Columns()));

  const auto run = [&](size_t thread_count, Guard guard) {
    const GuardedBuffer<float> x(Spread(input, o.input_channels, o.input_pixel_stride), guard);
    const GuardedBuffer<float> added(Spread(residual, channels, o.residual_pixel_stride), guard);
    const GuardedBuffer<float> y(Spread(in_place ? residual : std::vector<float>(count, NAN),
                                        channels, o.output_pixel_stride),
                                 guard);
    const float* addend = in_place ? y.data() : added.data();
    const quern_threads threads = Threads(thread_count);
    EXPECT_EQ(
        quern_run_conv_transpose2d(op.get(), t.batch, t.height, t.width, x.data(),
                                   has_residual ? addend : nullptr, y.data(), nullptr, 0, &threads),
        quern_status_success);
    return Gather(y.ToVector(), channels, o.output_pixel_stride);
  };
  const std::vector<float> output = run(1, Guard::kAfter);
  EXPECT_EQ(run(random.Between(2, 5), Guard::kBefore), output);

  std::vector<double> expected = Scatter(t, input, weights);
  double peak = 1;
  for (size_t i = 0; i < count; i++) {
    const double sum = expected[i] + (bias.empty() ? 0 : bias[i % channels]);
    peak = std::max(peak, std::abs(sum));
    expected[i] = ReferenceEpilogue(o, sum, has_residual ? residual[i] : 0, i % channels);
  }
  for (size_t i = 0; i < count; i++) {
    ASSERT_NEAR(output[i], expected[i], 5e-6 * peak) << "at " << i;
  }
}

void CheckRandomCases(int cases, size_t channels, size_t largest) {
  Random random(channels);
  for (int i = 0; i < cases; i++) {
    SCOPED_TRACE(i);
    Case t = {quern_default_conv_transpose2d_options(), random.Between(1, 2),
              random.Between(1, largest), random.Between(1, largest)};
    Options& o = t.o;
    const bool depthwise = i % 3 == 0;
    o.groups = depthwise ? random.Between(1, 40) : random.Pick<size_t>({1, 1, 2, 3});
    o.input_channels = o.groups * (depthwise ? 1 : random.Between(1, channels));
    o.output_channels = o.groups * (depthwise ? 1 : random.Between(1, 2 * channels) / o.groups + 1);
    for (size_t* size : {&o.kernel_height, &o.kernel_width}) {
      *size = random.Between(1, 5);
    }
    for (size_t* step : {&o.stride_height, &o.stride_width}) {
      *step = random.Pick<size_t>({1, 2, 2, 3});
    }
    for (size_t* step : {&o.dilation_height, &o.dilation_width}) {
      *step = random.Pick<size_t>({1, 1, 2, 3});
    }
    o.output_padding_height = random.Between(1, std::max(o.stride_height, o.dilation_height)) - 1;
    o.output_padding_width = random.Between(1, std::max(o.stride_width, o.dilation_width)) - 1;
    for (size_t* side : {&o.padding_top, &o.padding_bottom}) {
      *side = std::min(random.Between(0, 3), t.Rows() - 1);
    }
    for (size_t* side : {&o.padding_left, &o.padding_right}) {
      *side = std::min(random.Between(0, 3), t.Columns() - 1);
    }
    DrawActivation(random, o);
    o.output_min = random.Pick({-INFINITY, 0.0f});
    Check(random, t);
  }
}

TEST_P(ConvTranspose2dTest, RandomWindows) { CheckRandomCases(21, 9, 4); }
TEST_P(ConvTranspose2dLargeTest, RandomWindows) { CheckRandomCases(18, 70, 9); }

// Which taps meet which outputs turns on the two's common factors.
TEST(ConvTranspose2d, EveryStrideWithEveryDilation) {
  Random random;
  Case t = {quern_default_conv_transpose2d_options(), 1, 1, 4};
  t.o.input_channels = 2;
  t.o.output_channels = 1;
  for (t.o.stride_width = 1; t.o.stride_width <= 9; t.o.stride_width++) {
    for (t.o.dilation_width = 1; t.o.dilation_width <= 9; t.o.dilation_width++) {
      t.o.kernel_width = random.Between(2, 11);
      t.o.padding_left = random.Between(0, 4);
      Check(random, t);
    }
  }
}

TEST(ConvTranspose2d, AnInfinityMeetsNoInsertedZero) {
  Options o = quern_default_conv_transpose2d_options();
  o.input_channels = o.output_channels = 1;
  o.kernel_width = o.stride_width = 2;
  o.output_padding_width = 1;
  const float weights[] = {INFINITY, 2}, input[] = {1, -3};
  std::vector<float> output(5);
  ASSERT_EQ(quern_run_conv_transpose2d(Create(o, weights).get(), 1, 1, 2, input, nullptr,
                                       output.data(), nullptr, 0, nullptr),
            quern_status_success);
  EXPECT_EQ(output, (std::vector<float>{INFINITY, 2, -INFINITY, -6, 0}));
}

TEST(ConvTranspose2d, RefusesBadArguments) {
  const std::vector<float> values(16);
  Options o = quern_default_conv_transpose2d_options();
  const auto create = [&] {
    quern_conv_transpose2d* op = nullptr;
    return quern_create_conv_transpose2d(&o, values.data(), nullptr, &op);
  };
  EXPECT_EQ(create(), quern_status_invalid_channels);
  o.input_channels = o.output_channels = 2;
  o.groups = 3;
  EXPECT_EQ(create(), quern_status_invalid_groups);
  o.groups = 1;
  o.output_padding_height = 1;
  EXPECT_EQ(create(), quern_status_invalid_parameter);
  o.stride_height = 2;
  o.padding_left = 1;

  const Layer op = Create(o, values.data());
  const GuardedBuffer<float> output(16);
  const auto run = [&](size_t height, size_t width, const float* input) {
    return quern_run_conv_transpose2d(op.get(), 1, height, width, input, nullptr, output.data(),
                                      nullptr, 0, nullptr);
  };
  EXPECT_EQ(run(0, 2, values.data()), quern_status_invalid_shape);
  EXPECT_EQ(run(1, 1, values.data()), quern_status_input_too_small);
  EXPECT_EQ(run(size_t{1} << 30, 2, values.data()), quern_status_size_overflow);
  EXPECT_EQ(run(1, 2, output.data()), quern_status_buffers_overlap);
  EXPECT_EQ(run(1, 2, nullptr), quern_status_null_pointer);
  EXPECT_TRUE(output.Untouched());
}

}  // namespace
}  // namespace quern::test
