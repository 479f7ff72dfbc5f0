#include "quern/pooling.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "test/references/conv2d.h"
#include "test/support/every-isa.h"
#include "test/support/floats.h"
#include "test/support/guarded-buffer.h"
#include "test/support/random.h"
#include "test/support/slices.h"
#include "test/support/threads.h"

namespace quern::test {
namespace {

QUERN_EVERY_ISA_SUITE(PoolingTest);
QUERN_EVERY_ISA_SUITE(PoolingLargeTest);

size_t ReferencePooledSize(size_t before, size_t size, size_t after, size_t kernel, size_t stride,
                           size_t dilation, bool ceil_mode) {
  if (!ceil_mode) {
    return ReferenceOutputSize(before + size + after, kernel, stride, dilation);
  }
  const double room = static_cast<double>(before + size + after - (kernel - 1) * dilation - 1);
  const auto count = static_cast<size_t>(std::ceil(room / static_cast<double>(stride))) + 1;
  return (count - 1) * stride >= before + size ? count - 1 : count;
}

// What one output's taps fall on.
struct Window {
  std::vector<float> values;
  size_t padding_count = 0;
};

template <typename Options>
Window WindowAt(const Options& o, const float* image, size_t height, size_t width, size_t row,
                size_t column) {
  Window window;
  for (size_t tap = 0; tap < o.kernel_height * o.kernel_width; tap++) {
    const size_t down = row * o.stride_height + tap / o.kernel_width * o.dilation_height;
    const size_t across = column * o.stride_width + tap % o.kernel_width * o.dilation_width;
    const size_t y = down - o.padding_top, x = across - o.padding_left;
    if (y < height && x < width) {
      window.values.push_back(image[(y * width + x) * o.channels]);
    } else if (down < o.padding_top + height + o.padding_bottom &&
               across < o.padding_left + width + o.padding_right) {
      window.padding_count++;
    }
  }
  return window;
}

// Draws the rest of `o`, and requires is_right(window, output) of every output.
template <auto kCreate, auto kGetOutputSize, auto kRun, typename Op, typename Options,
          typename IsRight>
void TestRandomPooling(Random& random, Options o, void (*destroy)(Op*), IsRight is_right,
                       size_t channels = 35, size_t longest = 0) {
  // Half of the cases have pixels narrower than a vector.
  o.channels = random.Between(1, random.Coin() ? 5 : channels);
  o.ceil_mode = random.Coin();
  for (size_t* size : {&o.kernel_height, &o.kernel_width, &o.stride_height, &o.stride_width,
                       &o.dilation_height, &o.dilation_width}) {
    *size = random.Between(1, 3);
  }
  for (size_t* side : {&o.padding_top, &o.padding_left, &o.padding_bottom, &o.padding_right}) {
    *side = random.Pick<size_t>({0, 0, 1, 2, 3});
  }
  for (size_t* stride : {&o.input_pixel_stride, &o.output_pixel_stride}) {
    *stride = random.Coin() ? 0 : o.channels + random.Between(0, 5);
  }
  size_t height = random.Between(7, 10);
  size_t width = random.Between(7, longest / o.channels + 12);
  if (random.Between(0, 7) == 0) {
    o.kernel_width = 1;
    height = std::exchange(width, 1);
  }
  Op* pool = nullptr;
  ASSERT_EQ(kCreate(&o, &pool), quern_status_success);
  size_t rows = 0;
  size_t columns = 0;
  ASSERT_EQ(kGetOutputSize(pool, height, width, &rows, &columns), quern_status_success);
  EXPECT_EQ(rows, ReferencePooledSize(o.padding_top, height, o.padding_bottom, o.kernel_height,
                                      o.stride_height, o.dilation_height, o.ceil_mode));
  EXPECT_EQ(columns, ReferencePooledSize(o.padding_left, width, o.padding_right, o.kernel_width,
                                         o.stride_width, o.dilation_width, o.ceil_mode));
  const size_t image_size = height * width * o.channels;
  std::vector<float> input = random.Floats(2 * image_size, -2, 1);
  input[random.Between(0, input.size() - 1)] = NAN;
  const Guard guard = random.Coin() ? Guard::kAfter : Guard::kBefore;
  const GuardedBuffer<float> x(Spread(input, o.channels, o.input_pixel_stride), guard);
  const GuardedBuffer<float> y(Spread(std::vector<float>(2 * rows * columns * o.channels, NAN),
                                      o.channels, o.output_pixel_stride),
                               guard);
  const quern_threads threads = Threads(random.Between(1, 4));
  EXPECT_EQ(kRun(pool, 2, height, width, x.data(), y.data(), &threads), quern_status_success);
  destroy(pool);
  const std::vector<float> output = Gather(y.ToVector(), o.channels, o.output_pixel_stride);
  for (size_t at = 0; at < output.size(); at++) {
    const size_t pixel = at / o.channels;
    const float* image = &input[pixel / columns / rows * image_size + at % o.channels];
    ASSERT_TRUE(is_right(WindowAt(o, image, height, width, pixel / columns % rows, pixel % columns),
                         output[at]))
        << output[at] << " at " << at;
  }
}

void TestRandomMaxPools(int cases, size_t channels, size_t longest) {
  Random random;
  const auto is_right = [](const Window& window, float output) {
    float most = -INFINITY;
    for (const float value : window.values) {
      most = std::isnan(value) || value > most ? value : most;
    }
    return BitsOf(output) == BitsOf(most);
  };
  for (int i = 0; i < cases; i++) {
    SCOPED_TRACE(i);
    TestRandomPooling<quern_create_max_pool2d, quern_get_max_pool2d_output_size,
                      quern_run_max_pool2d>(random, quern_default_max_pool2d_options(),
                                            quern_delete_max_pool2d, is_right, channels, longest);
  }
}

TEST_P(PoolingTest, MaxPoolOverRandomShapes) { TestRandomMaxPools(40, 35, 0); }
TEST_P(PoolingLargeTest, MaxPoolOverLongRowsAndManyChannels) { TestRandomMaxPools(16, 300, 6000); }

TEST_P(PoolingTest, AveragePoolOverRandomShapes) {
  Random random;
  quern_average_pool2d_options o = quern_default_average_pool2d_options();
  const auto is_right = [&](const Window& window, float output) {
    const size_t count = window.values.size() + (o.count_padding ? window.padding_count : 0);
    double mean = 0, magnitude = 0;
    for (const double value : window.values) {
      mean += value / static_cast<double>(count);
      magnitude += std::abs(value) / static_cast<double>(count);
    }
    return std::isnan(mean) ? std::isnan(output)
                            : std::abs(output - mean) <= 6 * 0x1p-24 * magnitude;
  };
  for (int i = 0; i < 30; i++) {
    SCOPED_TRACE(i);
    o.count_padding = i % 3 != 0;
    TestRandomPooling<quern_create_average_pool2d, quern_get_average_pool2d_output_size,
                      quern_run_average_pool2d>(random, o, quern_delete_average_pool2d, is_right);
  }
}

TEST(Pooling, CeilModeTakesAWindowThatIsLargerThanTheImage) {
  quern_average_pool2d_options o = quern_default_average_pool2d_options();
  o.channels = 1;
  o.kernel_width = 3;
  o.ceil_mode = true;
  quern_average_pool2d* pool = nullptr;
  ASSERT_EQ(quern_create_average_pool2d(&o, &pool), quern_status_success);
  const float input[] = {1, 2};
  float mean = 0;
  EXPECT_EQ(quern_run_average_pool2d(pool, 1, 1, 1, input, &mean, nullptr),
            quern_status_input_too_small);
  EXPECT_EQ(quern_run_average_pool2d(pool, 1, 1, 2, input, &mean, nullptr), quern_status_success);
  EXPECT_EQ(mean, 1.5f);
  quern_delete_average_pool2d(pool);
}

TEST_P(PoolingTest, GlobalAveragePoolOverRandomShapes) {
  Random random;
  for (int i = 0; i < 20; i++) {
    quern_global_average_pool2d_options o = quern_default_global_average_pool2d_options();
    o.channels = random.Between(1, 50);
    const size_t batch = random.Between(0, 3);
    const size_t height = random.Between(1, 9);
    const size_t width = random.Between(1, 9);
    const GuardedBuffer<float> input(random.Floats(batch * height * width * o.channels));
    const GuardedBuffer<float> output(batch * o.channels);
    quern_global_average_pool2d* pool = nullptr;
    ASSERT_EQ(quern_create_global_average_pool2d(&o, &pool), quern_status_success);
    const quern_threads threads = Threads(random.Between(1, 3));
    EXPECT_EQ(quern_run_global_average_pool2d(pool, batch, height, width, input.data(),
                                              output.data(), &threads),
              quern_status_success);
    quern_delete_global_average_pool2d(pool);
    std::vector<double> expected(output.size());
    for (size_t at = 0; at < input.size(); at++) {
      expected[at / o.channels / height / width * o.channels + at % o.channels] +=
          input[at] / static_cast<double>(height * width);
    }
    EXPECT_LT(PeakRelativeError(output, expected), 1e-5);
  }
}

TEST(Pooling, RefusesBadArguments) {
  const GuardedBuffer<float> output(4);
  const std::vector<float> input(4);
  quern_max_pool2d_options o = quern_default_max_pool2d_options();
  quern_max_pool2d* pool = nullptr;
  EXPECT_EQ(quern_create_max_pool2d(&o, &pool), quern_status_invalid_channels);
  o.channels = 1;
  ASSERT_EQ(quern_create_max_pool2d(&o, &pool), quern_status_success);
  EXPECT_EQ(quern_run_max_pool2d(pool, 1, 1, 4, input.data(), output.data(), nullptr),
            quern_status_input_too_small);
  EXPECT_EQ(quern_run_max_pool2d(pool, 1, 2, 2, output.data(), output.data(), nullptr),
            quern_status_buffers_overlap);
  quern_delete_max_pool2d(pool);

  const quern_global_average_pool2d_options unset = quern_default_global_average_pool2d_options();
  quern_global_average_pool2d* average = nullptr;
  EXPECT_EQ(quern_create_global_average_pool2d(&unset, &average), quern_status_invalid_channels);
  EXPECT_EQ(quern_run_global_average_pool2d(average, 1, 2, 2, input.data(), output.data(), nullptr),
            quern_status_null_pointer);
  EXPECT_TRUE(output.Untouched());
}

}  // namespace
}  // namespace quern::test
