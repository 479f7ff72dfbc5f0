// The operators around convolution: GEMM, fully connected, and the two poolings.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "quern/fully-connected.h"
#include "quern/gemm.h"
#include "quern/pooling.h"
#include "test/references/conv2d.h"
#include "test/support/every-isa.h"
#include "test/support/floats.h"
#include "test/support/guarded-buffer.h"
#include "test/support/random.h"
#include "test/support/threads.h"

namespace quern::test {
namespace {

constexpr quern_status kSuccess = quern_status_success;

QUERN_EVERY_ISA_SUITE(LayersTest);

// Rows with a gap of NaN between them.
struct Matrix {
  Matrix(Random& random, size_t rows, size_t columns, bool is_transposed)
      : transposed(is_transposed) {
    const size_t lines = transposed ? columns : rows;
    const size_t length = transposed ? rows : columns;
    stride = length + random.Between(0, 2);
    values = random.Floats(lines * length == 0 ? 0 : (lines - 1) * stride + length);
    for (size_t i = 0; i < values.size(); i++) {
      values[i] = i % stride < length ? values[i] : NAN;
    }
  }
  double At(size_t i, size_t j) const {
    return values[transposed ? j * stride + i : i * stride + j];
  }

  bool transposed;
  size_t stride;
  std::vector<float> values;
};

void TestGemm(Random& random, size_t m, size_t n, size_t k) {
  SCOPED_TRACE(testing::Message() << m << " x " << n << " x " << k);
  quern_gemm_options o = quern_default_gemm_options();
  o.transpose_a = random.Coin();
  o.transpose_b = random.Coin();
  o.accumulate = random.Coin();
  quern_gemm* gemm = nullptr;
  ASSERT_EQ(quern_create_gemm(&o, &gemm), kSuccess);
  const Matrix a(random, m, k, o.transpose_a);
  const Matrix b(random, k, n, o.transpose_b);
  const Matrix c(random, m, n, false);
  const auto run = [&](size_t thread_count, Guard guard) {
    size_t size = 0;
    EXPECT_EQ(quern_get_gemm_workspace_size(gemm, m, n, k, thread_count, &size), kSuccess);
    const GuardedBuffer<char> workspace(size, guard);
    const GuardedBuffer<float> output(c.values, guard);
    const quern_threads threads = Threads(thread_count);
    EXPECT_EQ(quern_run_gemm(gemm, m, n, k, GuardedBuffer(a.values, guard).data(), a.stride,
                             GuardedBuffer(b.values, guard).data(), b.stride, output.data(),
                             c.stride, workspace.data(), size, &threads),
              kSuccess);
    return output.ToVector();
  };
  const std::vector<float> alone = run(1, Guard::kAfter);
  const std::vector<float> shared = run(3, Guard::kBefore);
  quern_delete_gemm(gemm);
  for (size_t at = 0; at < alone.size(); at++) {
    ASSERT_EQ(BitsOf(alone[at]), BitsOf(shared[at]));
    if (at % c.stride >= n) {
      ASSERT_TRUE(std::isnan(alone[at]));
      continue;
    }
    double sum = o.accumulate ? c.values[at] : 0;
    for (size_t l = 0; l < k; l++) {
      sum += a.At(at / c.stride, l) * b.At(l, at % c.stride);
    }
    ASSERT_NEAR(alone[at], sum, 3e-5) << "at " << at;
  }
}

TEST_P(LayersTest, GemmOverRandomShapes) {
  Random random;
  for (int i = 0; i < 40; i++) {
    const size_t m = random.Between(0, i % 4 == 1 ? 140 : 9);
    const size_t n = random.Between(0, i % 4 == 2 ? 600 : 20);
    TestGemm(random, m, n, i % 8 == 0 ? 0 : random.Between(1, i % 4 == 3 ? 600 : 20));
  }
}

TEST(Layers, GemmRefusesBadArgumentsAndWritesNothing) {
  const quern_gemm_options o = quern_default_gemm_options();
  quern_gemm* gemm = nullptr;
  EXPECT_EQ(quern_create_gemm(nullptr, &gemm), quern_status_null_pointer);
  ASSERT_EQ(quern_create_gemm(&o, &gemm), kSuccess);
  const std::vector<float> in(4);
  std::vector<char> workspace(1024);
  const GuardedBuffer<float> c(4);
  const auto run = [&](size_t m, const float* a, size_t stride, size_t size = 1024) {
    return quern_run_gemm(gemm, m, 2, 2, a, stride, in.data(), 2, c.data(), 2, workspace.data(),
                          size, nullptr);
  };
  EXPECT_EQ(run(2, nullptr, 2), quern_status_null_pointer);
  EXPECT_EQ(run(2, in.data(), 1), quern_status_invalid_stride);
  EXPECT_EQ(run(SIZE_MAX / 2, in.data(), 2), quern_status_size_overflow);
  EXPECT_EQ(run(2, c.data(), 2), quern_status_buffers_overlap);
  EXPECT_EQ(run(2, in.data(), 2, 8), quern_status_workspace_too_small);
  EXPECT_TRUE(c.Untouched());
  quern_delete_gemm(gemm);
}

TEST_P(LayersTest, FullyConnectedOverRandomShapes) {
  Random random;
  for (int i = 0; i < 20; i++) {
    quern_fully_connected_options o = quern_default_fully_connected_options();
    const size_t depth = o.input_channels = random.Between(1, 40);
    const size_t width = o.output_channels = random.Between(1, 80);
    o.output_min = random.Pick({-INFINITY, 0.0f});
    const size_t batch = random.Between(0, 14);
    const GuardedBuffer<float> weights(random.Floats(width * depth));
    const GuardedBuffer<float> bias(random.Floats(width));
    const GuardedBuffer<float> input(random.Floats(batch * depth));
    const GuardedBuffer<float> residual(random.Floats(batch * width));
    const GuardedBuffer<float> output(batch * width);
    quern_fully_connected* layer = nullptr;
    ASSERT_EQ(quern_create_fully_connected(&o, weights.data(), bias.data(), &layer), kSuccess);
    const quern_threads threads = Threads(random.Between(1, 3));
    EXPECT_EQ(quern_run_fully_connected(layer, batch, input.data(), residual.data(), output.data(),
                                        &threads),
              kSuccess);
    quern_delete_fully_connected(layer);
    for (size_t at = 0; at < output.size(); at++) {
      const float* row = &input[at / width * depth];
      const double sum = std::inner_product(row, row + depth, &weights[at % width * depth],
                                            double{bias[at % width]} + residual[at]);
      ASSERT_NEAR(output[at], std::max<double>(sum, o.output_min), 1e-5);
    }
  }
}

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

TEST_P(LayersTest, MaxPoolOverRandomShapes) {
  Random random;
  for (int i = 0; i < 40; i++) {
    quern_max_pool2d_options o = quern_default_max_pool2d_options();
    o.channels = random.Between(1, 35);
    for (size_t* size : {&o.kernel_height, &o.kernel_width, &o.stride_height, &o.stride_width,
                         &o.dilation_height, &o.dilation_width}) {
      *size = random.Between(1, 3);
    }
    for (size_t* side : {&o.padding_top, &o.padding_left, &o.padding_bottom, &o.padding_right}) {
      *side = random.Between(0, 3);
    }
    const size_t height = random.Between(7, 10);
    const size_t width = random.Between(7, 12);
    quern_max_pool2d* pool = nullptr;
    ASSERT_EQ(quern_create_max_pool2d(&o, &pool), kSuccess);
    size_t rows = 0;
    size_t columns = 0;
    ASSERT_EQ(quern_get_max_pool2d_output_size(pool, height, width, &rows, &columns), kSuccess);
    EXPECT_EQ(rows, ReferenceOutputSize(o.padding_top + height + o.padding_bottom, o.kernel_height,
                                        o.stride_height, o.dilation_height));
    EXPECT_EQ(columns, ReferenceOutputSize(o.padding_left + width + o.padding_right, o.kernel_width,
                                           o.stride_width, o.dilation_width));
    const size_t image_size = height * width * o.channels;
    const GuardedBuffer<float> input(random.Floats(2 * image_size, -2, 1), kBothGuards[i % 2]);
    input[random.Between(0, input.size() - 1)] = NAN;
    const GuardedBuffer<float> output(2 * rows * columns * o.channels, kBothGuards[i % 2]);
    const quern_threads threads = Threads(random.Between(1, 4));
    EXPECT_EQ(quern_run_max_pool2d(pool, 2, height, width, input.data(), output.data(), &threads),
              kSuccess);
    quern_delete_max_pool2d(pool);
    for (size_t at = 0; at < output.size(); at++) {
      const size_t pixel = at / o.channels;
      const float* image = &input[pixel / columns / rows * image_size + at % o.channels];
      ASSERT_EQ(BitsOf(output[at]), BitsOf(ReferenceMax(o, image, height, width,
                                                        pixel / columns % rows, pixel % columns)))
          << "case " << i << " at " << at;
    }
  }
}

TEST_P(LayersTest, GlobalAveragePoolOverRandomShapes) {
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
    ASSERT_EQ(quern_create_global_average_pool2d(&o, &pool), kSuccess);
    const quern_threads threads = Threads(random.Between(1, 3));
    EXPECT_EQ(quern_run_global_average_pool2d(pool, batch, height, width, input.data(),
                                              output.data(), &threads),
              kSuccess);
    quern_delete_global_average_pool2d(pool);
    std::vector<double> expected(output.size());
    for (size_t at = 0; at < input.size(); at++) {
      expected[at / o.channels / height / width * o.channels + at % o.channels] +=
          input[at] / static_cast<double>(height * width);
    }
    EXPECT_LT(PeakRelativeError(output, expected), 1e-5);
  }
}

TEST(Layers, PoolingAndFullyConnectedRefuseBadArguments) {
  const GuardedBuffer<float> output(4);
  const std::vector<float> input(4);
  quern_max_pool2d_options o = quern_default_max_pool2d_options();
  quern_max_pool2d* pool = nullptr;
  EXPECT_EQ(quern_create_max_pool2d(&o, &pool), quern_status_invalid_channels);
  o.channels = 1;
  ASSERT_EQ(quern_create_max_pool2d(&o, &pool), kSuccess);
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

  quern_fully_connected_options huge = quern_default_fully_connected_options();
  huge.input_channels = huge.output_channels = SIZE_MAX / 2;
  quern_fully_connected* layer = nullptr;
  EXPECT_EQ(quern_create_fully_connected(&huge, input.data(), nullptr, &layer),
            quern_status_size_overflow);
  EXPECT_TRUE(output.Untouched());
}

}  // namespace
}  // namespace quern::test
