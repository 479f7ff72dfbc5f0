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

float ReferenceMax(const quern_max_pool2d_options& o, const float* image, size_t height,
                   size_t width, size_t row, size_t column) {
  float most = -INFINITY;
  for (size_t tap = 0; tap < o.kernel_height * o.kernel_width; tap++) {
    const size_t y =
        row * o.stride_height + tap / o.kernel_width * o.dilation_height - o.padding_top;
    const size_t x =
        column * o.stride_width + tap % o.kernel_width * o.dilation_width - o.padding_left;
    const float value = y < height && x < width ? image[(y * width + x) * o.channels] : -INFINITY;
    most = std::isnan(value) || value > most ? value : most;
  }
  return most;
}

// Half of the cases have pixels narrower than a vector.
void TestRandomMaxPools(int cases, size_t channels, size_t longest) {
  Random random;
  for (int i = 0; i < cases; i++) {
    quern_max_pool2d_options o = quern_default_max_pool2d_options();
    o.channels = random.Between(1, random.Coin() ? 5 : channels);
    for (size_t* size : {&o.kernel_height, &o.kernel_width, &o.stride_height, &o.stride_width,
                         &o.dilation_height, &o.dilation_width}) {
      *size = random.Between(1, 3);
    }
    for (size_t* side : {&o.padding_top, &o.padding_left, &o.padding_bottom, &o.padding_right}) {
      *side = random.Between(0, 3);
    }
    for (size_t* stride : {&o.input_pixel_stride, &o.output_pixel_stride}) {
      *stride = random.Coin() ? 0 : o.channels + random.Between(0, 5);
    }
    size_t height = random.Between(7, 10);
    size_t width = random.Between(7, longest / o.channels + 12);
    if (i % 8 == 0) {
      o.kernel_width = 1;
      height = std::exchange(width, 1);
    }
    quern_max_pool2d* pool = nullptr;
    ASSERT_EQ(quern_create_max_pool2d(&o, &pool), quern_status_success);
    size_t rows = 0;
    size_t columns = 0;
    ASSERT_EQ(quern_get_max_pool2d_output_size(pool, height, width, &rows, &columns),
              quern_status_success);
    EXPECT_EQ(rows, ReferenceOutputSize(o.padding_top + height + o.padding_bottom, o.kernel_height,
                                        o.stride_height, o.dilation_height));
    EXPECT_EQ(columns, ReferenceOutputSize(o.padding_left + width + o.padding_right, o.kernel_width,
                                           o.stride_width, o.dilation_width));
    const size_t image_size = height * width * o.channels;
    std::vector<float> input = random.Floats(2 * image_size, -2, 1);
    input[random.Between(0, input.size() - 1)] = NAN;
    const GuardedBuffer<float> x(Spread(input, o.channels, o.input_pixel_stride),
                                 kBothGuards[i % 2]);
    const GuardedBuffer<float> y(Spread(std::vector<float>(2 * rows * columns * o.channels, NAN),
                                        o.channels, o.output_pixel_stride),
                                 kBothGuards[i % 2]);
    const quern_threads threads = Threads(random.Between(1, 4));
    EXPECT_EQ(quern_run_max_pool2d(pool, 2, height, width, x.data(), y.data(), &threads),
              quern_status_success);
    quern_delete_max_pool2d(pool);
    const std::vector<float> output = Gather(y.ToVector(), o.channels, o.output_pixel_stride);
    for (size_t at = 0; at < output.size(); at++) {
      const size_t pixel = at / o.channels;
      const float* image = &input[pixel / columns / rows * image_size + at % o.channels];
      ASSERT_EQ(BitsOf(output[at]), BitsOf(ReferenceMax(o, image, height, width,
                                                        pixel / columns % rows, pixel % columns)))
          << "case " << i << " at " << at;
    }
  }
}

TEST_P(PoolingTest, MaxPoolOverRandomShapes) { TestRandomMaxPools(40, 35, 0); }
TEST_P(PoolingLargeTest, MaxPoolOverLongRowsAndManyChannels) { TestRandomMaxPools(16, 300, 6000); }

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
