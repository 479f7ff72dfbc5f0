#include "test/references/int8-layers.h"

#include <gtest/gtest.h>

#include <array>
#include <cfloat>
#include <memory>

#include "quern/int8-quantize.h"
#include "quern/int8-softmax.h"
#include "quern/int8-table.h"
#include "test/support/every-isa.h"
#include "test/support/guarded-buffer.h"
#include "test/support/int8-layers.h"
#include "test/support/threads.h"

namespace quern::test {
namespace {

QUERN_EVERY_ISA_SUITE(Int8LayersTest);
QUERN_EVERY_ISA_SUITE(LargeInt8LayersTest);

using Values = std::vector<int8_t>;

// Gives the status of a create, or else that of run(op).
template <typename Options, typename Op, typename Run>
quern_status With(quern_status (*create)(const Options*, Op**), void (*destroy)(Op*),
                  const Options& options, Run run) {
  Op* op = nullptr;
  quern_status status = create(&options, &op);
  status = status == quern_status_success ? run(op) : status;
  destroy(op);
  return status;
}

const quern_threads kThreads = Threads(3);

quern_status Binary(const quern_int8_binary_options& options, size_t count, const int8_t* a,
                    const int8_t* b, int8_t* y) {
  return With(quern_create_int8_binary, quern_delete_int8_binary, options, [&](auto op) {
    return quern_run_int8_binary(op, 1, &count, &count, a, count, b, count, y, count, &kThreads);
  });
}

quern_status Mean(const quern_pool_options& o, size_t batch, size_t height, size_t width,
                  const int8_t* x, int8_t* y) {
  const quern_int8_global_average_pool2d_options options = {
      sizeof options, o.channels, o.input, o.output, o.output_min, o.output_max, o.rounding};
  return With(quern_create_int8_global_average_pool2d, quern_delete_int8_global_average_pool2d,
              options, [&](auto op) {
                return quern_run_int8_global_average_pool2d(op, batch, height, width, x, y,
                                                            &kThreads);
              });
}

template <typename Options>
Options WithWindow(Options options, const quern_pool_options& o) {
  options.channels = o.channels;
  options.kernel_height = o.kernel_height;
  options.kernel_width = o.kernel_width;
  options.stride_height = o.stride_height;
  options.stride_width = o.stride_width;
  options.dilation_height = o.dilation_height;
  options.dilation_width = o.dilation_width;
  options.padding_top = o.padding_top;
  options.padding_left = o.padding_left;
  options.padding_bottom = o.padding_bottom;
  options.padding_right = o.padding_right;
  options.output_min = o.output_min;
  options.output_max = o.output_max;
  return options;
}

// Gives the status of a create, or else that of use(op, its output_size call, its run call).
template <typename Use>
quern_status WithPool(const quern_pool_options& o, Use use) {
  if (o.pooling == quern_pooling_max) {
    return With(quern_create_int8_max_pool2d, quern_delete_int8_max_pool2d,
                WithWindow(quern_default_int8_max_pool2d_options(), o), [&](auto op) {
                  return use(op, quern_get_int8_max_pool2d_output_size, quern_run_int8_max_pool2d);
                });
  }
  auto options = WithWindow(quern_default_int8_average_pool2d_options(), o);
  options.input = o.input;
  options.output = o.output;
  options.rounding = o.rounding;
  options.count_padding = o.pooling == quern_pooling_average_with_padding;
  return With(
      quern_create_int8_average_pool2d, quern_delete_int8_average_pool2d, options, [&](auto op) {
        return use(op, quern_get_int8_average_pool2d_output_size, quern_run_int8_average_pool2d);
      });
}

quern_status Pool(const quern_pool_options& options, size_t batch, size_t height, size_t width,
                  const int8_t* x, int8_t* y) {
  return WithPool(options, [&](auto op, auto, auto run) {
    return run(op, batch, height, width, x, y, &kThreads);
  });
}

quern_status Softmax(float input_scale, size_t count, Values& rows) {
  quern_int8_softmax_options options = quern_default_int8_softmax_options();
  options.input_scale = input_scale;
  return With(quern_create_int8_softmax, quern_delete_int8_softmax, options, [&](auto op) {
    return quern_run_int8_softmax(op, rows.size() / count, count, rows.data(), count, rows.data(),
                                  count, &kThreads);
  });
}

quern_status Quantize(quern_quantization q, quern_int8_rounding rounding,
                      const std::vector<float>& x, int8_t* y) {
  const quern_int8_quantizer_options options = {sizeof options, q, rounding};
  return With(quern_create_int8_quantizer, quern_delete_int8_quantizer, options, [&](auto op) {
    return quern_run_int8_quantize(op, x.size(), x.data(), y, &kThreads);
  });
}

using Shape = std::array<size_t, 3>;

// A tensor with `gap` elements between its rows.
struct Layout {
  Shape shape;
  size_t gap;

  size_t stride() const { return shape[2] + gap; }
  size_t count() const { return shape[0] * shape[1] * shape[2]; }
  size_t span() const { return count() == 0 ? 0 : shape[0] * shape[1] * stride() - gap; }
  size_t At(Shape index) const {
    return (index[0] % shape[0] * shape[1] + index[1] % shape[1]) * stride() + index[2] % shape[2];
  }
};

// `repeating` has a letter for each axis: the operand that has 1 there, if either does.
void TestBinary(Random& random, Shape shape, const std::string& repeating, size_t most_gap = 0) {
  const quern_int8_binary_options o = RandomBinary(
      random, random.Pick({quern_binary_operation_add, quern_binary_operation_multiply}));
  const auto layout = [&](char name) {
    Layout result = {shape, random.Between(0, most_gap)};
    for (size_t i = 0; i < 3; i++) {
      result.shape[i] = repeating[i] == name ? 1 : shape[i];
    }
    return result;
  };
  const Layout in_a = layout('a');
  const Layout in_b = layout('b');
  const Layout out = layout('y');
  const GuardedBuffer<int8_t> a(FullRangeInt8(random, in_a.span()));
  const GuardedBuffer<int8_t> b(FullRangeInt8(random, in_b.span()));
  const GuardedBuffer<int8_t> y(Values(out.span(), 77));
  ASSERT_EQ(With(quern_create_int8_binary, quern_delete_int8_binary, o,
                 [&](auto op) {
                   return quern_run_int8_binary(op, 3, in_a.shape.data(), in_b.shape.data(),
                                                a.data(), in_a.stride(), b.data(), in_b.stride(),
                                                y.data(), out.stride(), &kThreads);
                 }),
            quern_status_success);
  for (size_t i = 0; i < y.size(); i++) {
    const Shape index = {i / out.stride() / shape[1], i / out.stride() % shape[1],
                         i % out.stride()};
    if (index[2] >= shape[2]) {
      ASSERT_EQ(y[i], 77) << "a gap";
      continue;
    }
    const int8_t one = a[in_a.At(index)];
    const int8_t other = b[in_b.At(index)];
    ASSERT_EQ(y[i], ReferenceBinary(o, one, other))
        << i << " of " << testing::PrintToString(shape) << repeating;
    const double first = double{o.a.scale} * (one - o.a.zero_point);
    const double second = double{o.b.scale} * (other - o.b.zero_point);
    const double exact =
        o.operation == quern_binary_operation_add ? first + second : first * second;
    const double steps = exact / o.output.scale + o.output.zero_point;
    ASSERT_NEAR(y[i], std::clamp<double>(steps, o.output_min, o.output_max), 1);
  }
}

TEST_P(Int8LayersTest, BinaryOverRandomShapes) {
  Random random;
  for (int i = 0; i < 80; i++) {
    const auto letter = [&] { return random.Pick({'a', 'b', '-'}); };
    TestBinary(random, {random.Between(0, 3), random.Between(0, 6), random.Between(0, 40)},
               {letter(), letter(), letter()}, i % 2);
  }
}

TEST_P(LargeInt8LayersTest, BinaryOverSeveralTasksAndStagedParts) {
  Random random;
  TestBinary(random, {1, 1, 70001}, "---");
  TestBinary(random, {1, 2, 70001}, "--b");
  TestBinary(random, {2, 12000, 3}, "-b-");
  TestBinary(random, {1, 12000, 3}, "-ab");
  TestBinary(random, {3, 13, 2047}, "-a-");
  TestBinary(random, {2, 17, 2049}, "-b-");
  TestBinary(random, {1, 3, 4097}, "-ba");
  TestBinary(random, {700, 1, 100}, "---", 3);
  TestBinary(random, {9000, 8, 1}, "-b-");
}

// The values of one channel that lie in a window and in the image.
std::vector<int32_t> WindowAt(const quern_pool_options& o, const int8_t* image, size_t height,
                              size_t width, size_t row, size_t column) {
  std::vector<int32_t> values;
  for (size_t i = 0; i < o.kernel_height; i++) {
    for (size_t j = 0; j < o.kernel_width; j++) {
      const size_t y = row * o.stride_height + i * o.dilation_height - o.padding_top;
      const size_t x = column * o.stride_width + j * o.dilation_width - o.padding_left;
      if (y < height && x < width) {
        values.push_back(image[(y * width + x) * o.channels]);
      }
    }
  }
  return values;
}

TEST_P(Int8LayersTest, PoolingOverRandomShapes) {
  Random random;
  for (int i = 0; i < 30; i++) {
    quern_pool_options o = RandomPooling(random, static_cast<quern_pooling>(i % 3));
    o.channels = random.Between(1, 5);
    for (size_t* size : {&o.kernel_height, &o.kernel_width, &o.stride_height, &o.stride_width}) {
      *size = random.Between(1, 3);
    }
    o.dilation_height = random.Between(1, 2);
    o.dilation_width = random.Between(1, 2);
    for (size_t* side : {&o.padding_top, &o.padding_left, &o.padding_bottom, &o.padding_right}) {
      *side = random.Between(0, 2);
    }
    const size_t height = 5;
    const size_t width = 6;
    size_t rows = 0;
    size_t columns = 0;
    WithPool(o, [&](auto op, auto output_size, auto) {
      return output_size(op, height, width, &rows, &columns);
    });
    const GuardedBuffer<int8_t> x(FullRangeInt8(random, 2 * height * width * o.channels),
                                  kBothGuards[i % 2]);
    const GuardedBuffer<int8_t> y(2 * rows * columns * o.channels);
    ASSERT_EQ(Pool(o, 2, height, width, x.data(), y.data()), quern_status_success);
    for (size_t at = 0; at < y.size(); at++) {
      const size_t pixel = at / o.channels;
      const int8_t* image = &x[at / (y.size() / 2) * (x.size() / 2) + at % o.channels];
      ASSERT_EQ(y[at], ReferencePool(o, WindowAt(o, image, height, width, pixel / columns % rows,
                                                 pixel % columns)))
          << "case " << i << " at " << at;
    }
  }
}

TEST_P(Int8LayersTest, GlobalAverageOverRandomShapes) {
  Random random;
  for (int i = 0; i < 30; i++) {
    quern_pool_options o = RandomPooling(random, quern_pooling_average);
    o.channels = random.Between(1, 70);
    const size_t batch = random.Between(0, 2);
    const size_t height = random.Between(1, 7);
    const size_t width = random.Between(1, 7);
    const GuardedBuffer<int8_t> x(FullRangeInt8(random, batch * height * width * o.channels));
    const GuardedBuffer<int8_t> y(batch * o.channels);
    ASSERT_EQ(Mean(o, batch, height, width, x.data(), y.data()), quern_status_success);
    std::vector<int64_t> sums(y.size());
    for (size_t at = 0; at < x.size(); at++) {
      sums[at / (x.size() / batch) * o.channels + at % o.channels] += x[at];
    }
    const auto area = static_cast<int64_t>(height * width);
    for (size_t at = 0; at < y.size(); at++) {
      ASSERT_EQ(y[at], ReferenceMean(o, sums[at], area)) << "case " << i;
      const double mean = static_cast<double>(sums[at]) / static_cast<double>(area);
      const double steps = (mean - o.input.zero_point) * o.input.scale / o.output.scale;
      ASSERT_NEAR(y[at],
                  std::clamp<double>(steps + o.output.zero_point, o.output_min, o.output_max), 1);
    }
  }
}

TEST(LargeInt8Layers, TheLargestMeanDoesNotOverflow) {
  quern_pool_options o = PlainPooling();
  o.channels = 1;
  o.kernel_height = 2048;
  o.kernel_width = QUERN_MAX_INT8_MEAN_AREA / 2048;
  o.pooling = quern_pooling_average;
  o.input = o.output = {0.1f, 127};
  const Values x(QUERN_MAX_INT8_MEAN_AREA, -128);
  int8_t y[3] = {};
  EXPECT_EQ(Pool(o, 1, 2048, o.kernel_width, x.data(), y), quern_status_success);
  o.output = {0.3f, 5};
  EXPECT_EQ(Mean(o, 1, 2048, o.kernel_width, x.data(), y + 1), quern_status_success);
  o.rounding = quern_int8_rounding_fixed;
  EXPECT_EQ(Mean(o, 1, 2048, o.kernel_width, x.data(), y + 2), quern_status_success);
  EXPECT_EQ(Values(y, y + 3), (Values{-128, -80, -80}));
  o.kernel_width++;
  EXPECT_EQ(Pool(o, 1, 2048, o.kernel_width, x.data(), y), quern_status_size_overflow);
  EXPECT_EQ(Mean(o, 1, 2048, o.kernel_width, x.data(), y), quern_status_size_overflow);
}

TEST_P(Int8LayersTest, ACertainClassDoesNotWrap) {
  Values rows = {20, 0, 0, 0, 7, 7, 7, 7, -128, -128, 127, 127};
  ASSERT_EQ(Softmax(1, 4, rows), quern_status_success);
  EXPECT_EQ(rows, (Values{127, -128, -128, -128, -64, -64, -64, -64, -128, -128, 0, 0}));
}

TEST_P(Int8LayersTest, SoftmaxTakesStrides) {
  quern_int8_softmax_options options = quern_default_int8_softmax_options();
  options.input_scale = 1;
  const Values x = {20, 0, 127, 7, 7};
  Values y(6, 9);
  const auto run = [&](size_t input_stride, size_t output_stride) {
    return With(quern_create_int8_softmax, quern_delete_int8_softmax, options, [&](auto op) {
      return quern_run_int8_softmax(op, 2, 2, x.data(), input_stride, y.data(), output_stride,
                                    nullptr);
    });
  };
  EXPECT_EQ(run(1, 4), quern_status_invalid_stride);
  EXPECT_EQ(run(3, 1), quern_status_invalid_stride);
  ASSERT_EQ(run(3, 4), quern_status_success);
  EXPECT_EQ(y, (Values{127, -128, 9, 9, 0, 0}));
}

// Every other power is just under half a unit, which is the most that the sum can lose.
TEST(LargeInt8Layers, TheLongestSoftmaxIsWithinItsBound) {
  for (const double power : {0.499 * 0x1p-30, 0x1p-20, 0.999}) {
    Values row(QUERN_MAX_INT8_SOFTMAX_COUNT, 0);
    row[5] = row[6] = 100;
    const double exact = 256 / (2 + power * static_cast<double>(row.size() - 2)) - 128;
    ASSERT_EQ(Softmax(static_cast<float>(std::log(power) / -100), row.size(), row),
              quern_status_success);
    EXPECT_NEAR(row[5], exact, 0.7);
    row.push_back(0);
    EXPECT_EQ(Softmax(1, row.size(), row), quern_status_size_overflow);
  }
}

TEST_P(Int8LayersTest, QuantizeSaturatesAndTakesNanAsZero) {
  const std::vector<float> x = {NAN, INFINITY, -INFINITY, FLT_MAX, -1e10f, 0.25f, -1.25f, 0.75f};
  Values y(x.size());
  ASSERT_EQ(Quantize({0.5f, 3}, quern_int8_rounding_float, x, y.data()), quern_status_success);
  EXPECT_EQ(y, (Values{3, 127, -128, 127, -128, 3, 1, 5}));
  ASSERT_EQ(Quantize({0.5f, 3}, quern_int8_rounding_fixed, x, y.data()), quern_status_success);
  EXPECT_EQ(y, (Values{3, 127, -128, 127, -128, 4, 0, 5}));
}

TEST_P(LargeInt8LayersTest, ATableIsDequantizeThenItsFunctionThenQuantize) {
  const quern_quantization from = {0.03f, -7};
  const quern_quantization to = {0.02f, 20};
  const Values x = Random().Integers<int8_t>(140001);
  std::vector<float> values(x.size());
  const quern_int8_quantizer_options quantizer = {sizeof quantizer, from, {}};
  ASSERT_EQ(With(quern_create_int8_quantizer, quern_delete_int8_quantizer, quantizer,
                 [&](auto op) {
                   return quern_run_int8_dequantize(op, x.size(), x.data(), values.data(),
                                                    &kThreads);
                 }),
            quern_status_success);
  std::transform(values.begin(), values.end(), values.begin(), logf);
  Values expected(x.size());
  ASSERT_EQ(Quantize(to, quern_int8_rounding_float, values, expected.data()), quern_status_success);

  quern_int8_table_options options = quern_default_int8_table_options();
  ASSERT_EQ(quern_fill_int8_table(logf, from, to, options.table), quern_status_success);
  // The logarithms of −0.03, 0 and 0.03.
  EXPECT_EQ(Values(options.table + 120, options.table + 123), (Values{20, -128, -128}));
  Values y(x.size());
  ASSERT_EQ(With(quern_create_int8_table, quern_delete_int8_table, options,
                 [&](auto op) {
                   return quern_run_int8_table(op, x.size(), x.data(), y.data(), &kThreads);
                 }),
            quern_status_success);
  EXPECT_EQ(y, expected);
}

TEST(Int8Layers, RefusesBadQuantizations) {
  const quern_quantization good = {1, 0};
  const Values x(4);
  const GuardedBuffer<int8_t> y(256);
  for (const quern_quantization bad :
       {quern_quantization{0, 0}, {-1, 0}, {NAN, 0}, {INFINITY, 0}, {1, 128}, {1, -129}}) {
    for (int place = 0; place < 3; place++) {
      const auto at = [&](int index) { return index == place ? bad : good; };
      for (const auto operation : {quern_binary_operation_add, quern_binary_operation_multiply}) {
        const quern_int8_binary_options o = {sizeof o, operation, at(0), at(1), at(2), 0, 0, {}};
        EXPECT_EQ(Binary(o, 4, x.data(), x.data(), y.data()), quern_status_invalid_scale);
      }
      quern_pool_options o = PlainPooling();
      o.channels = 1;
      o.pooling = quern_pooling_average;
      o.input = place == 0 ? good : bad;
      o.output = place == 1 ? good : bad;
      EXPECT_EQ(Pool(o, 1, 2, 2, x.data(), y.data()), quern_status_invalid_scale);
      EXPECT_EQ(Mean(o, 1, 2, 2, x.data(), y.data()), quern_status_invalid_scale);
      EXPECT_EQ(quern_fill_int8_table(tanhf, o.input, o.output, y.data()),
                quern_status_invalid_scale);
    }
    EXPECT_EQ(Quantize(bad, quern_int8_rounding_fixed, {1}, y.data()), quern_status_invalid_scale);
    Values row(4);
    EXPECT_EQ(Softmax(bad.scale, 4, row) == quern_status_invalid_scale, bad.scale != 1);
  }
  EXPECT_EQ(Quantize({1e-40f, 0}, quern_int8_rounding_float, {1}, y.data()),
            quern_status_invalid_scale);
  EXPECT_TRUE(y.Untouched());
}

TEST(Int8Layers, RefusesBadRatiosAndClamps) {
  const Values x(4);
  Values y(4);
  const auto expect = [&](float scale, int32_t min, int32_t max, quern_status status) {
    const quern_int8_binary_options sum = {sizeof sum, {},  {1, 0}, {scale, 0},
                                           {1, 0},     min, max,    {}};
    EXPECT_EQ(Binary(sum, 4, x.data(), x.data(), y.data()), status);
    quern_pool_options mean = PlainPooling();
    mean.channels = 1;
    mean.input = sum.b;
    mean.output = sum.output;
    mean.output_min = min;
    mean.output_max = max;
    EXPECT_EQ(Mean(mean, 1, 2, 2, x.data(), y.data()), status);
  };
  expect(QUERN_MAX_INT8_SCALE_RATIO, 5, 5, quern_status_success);
  expect(QUERN_MAX_INT8_SCALE_RATIO + 1, 0, 0, quern_status_invalid_scale);
  expect(1, 1, 0, quern_status_invalid_clamp);
  expect(1, -129, 0, quern_status_invalid_clamp);
  expect(1, 0, 128, quern_status_invalid_clamp);
  EXPECT_EQ(y, Values(4, 5));
}

}  // namespace
}  // namespace quern::test
