#include "quern/gemm.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "quern/gemm-ukernel.h"
#include "test/support/every-isa.h"
#include "test/support/floats.h"
#include "test/support/guarded-buffer.h"
#include "test/support/random.h"
#include "test/support/threads.h"

namespace quern::test {
namespace {

QUERN_EVERY_ISA_SUITE(GemmTest);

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

// The two bits of `layout` say which operands are transposed.
void TestGemm(Random& random, size_t m, size_t n, size_t k, size_t layout) {
  SCOPED_TRACE(testing::Message() << m << " x " << n << " x " << k << ", layout " << layout);
  quern_gemm_options o = quern_default_gemm_options();
  o.transpose_a = layout % 2 == 1;
  o.transpose_b = layout / 2 == 1;
  o.accumulate = random.Coin();
  quern_gemm* gemm = nullptr;
  ASSERT_EQ(quern_create_gemm(&o, &gemm), quern_status_success);
  const Matrix a(random, m, k, o.transpose_a);
  const Matrix b(random, k, n, o.transpose_b);
  const Matrix c(random, m, n, false);
  const auto run = [&](size_t thread_count, Guard guard) {
    size_t size = 0;
    EXPECT_EQ(quern_get_gemm_workspace_size(gemm, m, n, k, thread_count, &size),
              quern_status_success);
    const GuardedBuffer<char> workspace(size, guard);
    const GuardedBuffer<float> output(c.values, guard);
    const quern_threads threads = Threads(thread_count);
    EXPECT_EQ(quern_run_gemm(gemm, m, n, k, GuardedBuffer(a.values, guard).data(), a.stride,
                             GuardedBuffer(b.values, guard).data(), b.stride, output.data(),
                             c.stride, workspace.data(), size, &threads),
              quern_status_success);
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
    ASSERT_NEAR(alone[at], sum, 5e-8 * static_cast<double>(std::max<size_t>(k, 600)))
        << "at " << at;
  }
}

TEST_P(GemmTest, RandomShapes) {
  Random random;
  for (int i = 0; i < 40; i++) {
    const size_t m = random.Between(0, i % 4 == 1 ? 140 : 9);
    const size_t n = random.Between(0, i % 4 == 2 ? 600 : 20);
    const size_t k = i % 8 == 0 ? 0 : random.Between(1, i % 4 == 3 ? 600 : 20);
    TestGemm(random, m, n, k, random.Between(0, 3));
  }
}

TEST_P(GemmTest, FewRowsOrFewColumnsInEveryLayout) {
  Random random;
  for (size_t layout = 0; layout < 4; layout++) {
    for (const size_t few : {1, 1, 1, 2, 4, 7}) {
      const size_t many = random.Between(1, few == 1 ? 600 : 150);
      const size_t k = random.Between(16, 70);
      TestGemm(random, few, many, k, layout);
      TestGemm(random, many, few, k, layout);
    }
    TestGemm(random, 1100, 4, 17, layout);
    TestGemm(random, 1, 1, 32800, layout);
    TestGemm(random, 2, 3, 4100, layout);
  }
}

// B repeats, or its matrices overlap. C's lie side by side in each row, or one after another.
void TestBatch(Random& random, size_t batch, size_t m, size_t n, size_t k) {
  SCOPED_TRACE(testing::Message() << batch << " of " << m << " x " << n << " x " << k);
  quern_gemm_options o = quern_default_gemm_options();
  o.transpose_a = random.Coin();
  o.transpose_b = random.Coin();
  o.accumulate = random.Coin();
  quern_gemm* gemm = nullptr;
  ASSERT_EQ(quern_create_gemm(&o, &gemm), quern_status_success);
  const size_t a_stride = o.transpose_a ? m : k, b_stride = o.transpose_b ? k : n;
  const size_t b_batch_stride = random.Between(0, 2);
  const bool side_by_side = random.Coin();
  const size_t c_batch_stride = side_by_side ? n : m * n, c_stride = side_by_side ? batch * n : n;
  const GuardedBuffer a(random.Floats(batch * m * k));
  const GuardedBuffer b(random.Floats(k * n + (batch - 1) * b_batch_stride));
  std::vector<float> expected = random.Floats(batch * m * n);
  const GuardedBuffer c(expected);
  size_t size = 0;
  EXPECT_EQ(quern_get_gemm_workspace_size(gemm, m, n, k, 3, &size), quern_status_success);
  const GuardedBuffer<char> workspace(size);
  const quern_threads threads = Threads(3);
  const auto run = [&](size_t stride) {
    return quern_run_gemm_batch(gemm, batch, m, n, k, a.data(), m * k, a_stride, b.data(),
                                b_batch_stride, b_stride, c.data(), stride, c_stride,
                                workspace.data(), size, &threads);
  };
  EXPECT_EQ(run(c_batch_stride - 1), quern_status_invalid_stride);
  EXPECT_EQ(run(SIZE_MAX / 2), quern_status_size_overflow);
  EXPECT_EQ(run(c_batch_stride), quern_status_success);
  for (size_t i = 0; i < batch; i++) {
    EXPECT_EQ(quern_run_gemm(gemm, m, n, k, a.data() + i * m * k, a_stride,
                             b.data() + i * b_batch_stride, b_stride, &expected[i * c_batch_stride],
                             c_stride, workspace.data(), size, nullptr),
              quern_status_success);
  }
  quern_delete_gemm(gemm);
  EXPECT_EQ(c.ToVector(), expected);
}

TEST_P(GemmTest, ABatchGivesTheBitsOfItsProducts) {
  Random random;
  for (size_t k = 0; k < 24; k += 3) {
    TestBatch(random, 2 + k % 5, 1 + k % 7, 20 - k / 2, k);
  }
}

TEST(LargeGemm, ThreadsShareABatchAndWhatIsLeftOfIt) {
  Random random;
  TestBatch(random, 700, 8, 9, 10);
  TestBatch(random, 2, 70, 80, 60);
  TestBatch(random, 7, 70, 80, 60);
}

// One running f32 sum would be 1% off. No chain here is over 2,300 additions, of 2^−24 each.
TEST(Gemm, ALongDotProductDoesNotDrift) {
  const std::vector<float> tenths(1000000, 0.1f);
  const std::vector<float> ones(tenths.size(), 1.0f);
  const quern_gemm_options o = quern_default_gemm_options();
  quern_gemm* gemm = nullptr;
  ASSERT_EQ(quern_create_gemm(&o, &gemm), quern_status_success);
  std::vector<char> workspace(1000000);
  float sum = 0;
  EXPECT_EQ(quern_run_gemm(gemm, 1, 1, ones.size(), tenths.data(), ones.size(), ones.data(), 1,
                           &sum, 1, workspace.data(), workspace.size(), nullptr),
            quern_status_success);
  EXPECT_NEAR(sum, 100000, 14);
  quern_delete_gemm(gemm);
}

TEST(Gemm, WorkspaceStaysUnderAMegabyte) {
  quern_gemm_options o = quern_default_gemm_options();
  for (size_t layout = 0; layout < 4; layout++) {
    o.transpose_a = layout % 2 == 1;
    o.transpose_b = layout / 2 == 1;
    quern_gemm* gemm = nullptr;
    ASSERT_EQ(quern_create_gemm(&o, &gemm), quern_status_success);
    for (const size_t m : {1, 4, 8, 9, 100000}) {
      for (const size_t n : {1, 4, 8, 9, 100000}) {
        size_t size = SIZE_MAX;
        quern_get_gemm_workspace_size(gemm, m, n, 100000, 1, &size);
        EXPECT_LT(size, 1000000U);
      }
    }
    quern_delete_gemm(gemm);
  }
}

TEST(Gemm, TheDefaultEpilogueDoesNotClampAndAZeroedOneDoes) {
  const quern_f32_gemm_config* config = quern_get_f32_gemm_config();
  const float a[] = {1, 2}, b[] = {3, 4}, bias = 0.5f;
  std::vector<float> packed(config->packed_count(1, 2));
  config->pack(1, 2, b, 1, 1, packed.data());
  const auto product = [&](quern_f32_gemm_epilogue epilogue) {
    float c = NAN;
    epilogue.bias = &bias;
    config->ukernel(1, 1, 2, a, 2, packed.data(), &c, 1, &epilogue);
    return c;
  };
  EXPECT_EQ(product(quern_default_f32_gemm_epilogue()), 11.5f);
  EXPECT_EQ(product({}), 0.0f);
}

TEST(Gemm, RefusesBadArgumentsAndWritesNothing) {
  const quern_gemm_options o = quern_default_gemm_options();
  quern_gemm* gemm = nullptr;
  EXPECT_EQ(quern_create_gemm(nullptr, &gemm), quern_status_null_pointer);
  ASSERT_EQ(quern_create_gemm(&o, &gemm), quern_status_success);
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

}  // namespace
}  // namespace quern::test
