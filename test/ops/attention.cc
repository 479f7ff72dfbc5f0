#include "quern/attention.h"

#include <gtest/gtest.h>

#include <array>
#include <cfloat>
#include <memory>

#include "test/references/attention.h"
#include "test/support/attention.h"
#include "test/support/every-isa.h"
#include "test/support/guarded-buffer.h"
#include "test/support/threads.h"

namespace quern::test {
namespace {

QUERN_EVERY_ISA_SUITE(AttentionTest);
QUERN_EVERY_ISA_SUITE(LargeAttentionTest);

using Op = std::shared_ptr<quern_attention>;

Op Create(const quern_attention_options& options) {
  quern_attention* op = nullptr;
  EXPECT_EQ(quern_create_attention(&options, &op), quern_status_success);
  return {op, quern_delete_attention};
}

size_t WorkspaceSize(const Op& op, size_t thread_count) {
  size_t size = 0;
  EXPECT_EQ(quern_get_attention_workspace_size(op.get(), thread_count, &size),
            quern_status_success);
  return size;
}

quern_attention_options Options(size_t heads, size_t key_heads, size_t depth, size_t value_depth) {
  quern_attention_options o = quern_default_attention_options();
  o.heads = heads;
  o.key_heads = key_heads;
  o.depth = depth;
  o.value_depth = value_depth;
  return o;
}

// The three outer axes in any order, with gaps. An input may also repeat along some.
struct Layout {
  Layout(Random& random, std::array<size_t, 3> counts, size_t length, bool may_repeat) {
    const size_t first = random.Between(0, 2), turn = random.Between(1, 2);
    size_t stride[3] = {};
    size = length;
    for (size_t i = 0; i < 3; i++) {
      const size_t axis = (first + i * turn) % 3;
      stride[axis] = may_repeat && random.Between(0, 4) == 0 ? 0 : size + random.Between(0, 1);
      size = size == 0 || counts[axis] == 0 ? 0 : size + (counts[axis] - 1) * stride[axis];
    }
    strides = {stride[0], stride[1], stride[2]};
  }
  size_t At(size_t item, size_t head, size_t row) const {
    return item * strides.batch + head * strides.head + row * strides.row;
  }

  quern_attention_strides strides;
  size_t size;
};

void TestAttention(Random& random, const quern_attention_options& o, size_t batch,
                   size_t query_count, size_t key_count) {
  SCOPED_TRACE(testing::Message() << batch << " x " << o.heads << " x " << query_count << " x "
                                  << key_count << " x " << o.depth);
  const Layout q(random, {batch, o.heads, query_count}, o.depth, true);
  const Layout k(random, {batch, o.key_heads, key_count}, o.depth, true);
  const Layout v(random, {batch, o.key_heads, key_count}, o.value_depth, true);
  const Layout m(random, {batch, o.heads, query_count}, key_count, true);
  const Layout y(random, {batch, o.heads, query_count}, o.value_depth, false);
  const std::vector<float> queries = random.Floats(q.size, -4, 4);
  const auto keys = AttentionOperand::Values(random, o.key_value_type, k.size);
  const auto values = AttentionOperand::Values(random, o.key_value_type, v.size);
  const auto mask = AttentionOperand::Mask(
      random, o.mask == quern_attention_mask_boolean ? quern_type_u8 : quern_type_f32, m.size,
      random.Pick({2, 200}));
  const Op op = Create(o);
  const auto run = [&](size_t thread_count, Guard guard) {
    const GuardedBuffer<float> output(y.size, guard);
    const GuardedBuffer<char> workspace(WorkspaceSize(op, thread_count), guard);
    const quern_threads threads = Threads(thread_count);
    EXPECT_EQ(quern_run_attention(
                  op.get(), batch, query_count, key_count, GuardedBuffer(queries, guard).data(),
                  &q.strides, GuardedBuffer(keys.bytes, guard).data(), &k.strides,
                  GuardedBuffer(values.bytes, guard).data(), &v.strides,
                  GuardedBuffer(mask.bytes, guard).data(), &m.strides, output.data(), &y.strides,
                  workspace.data(), workspace.size(), &threads),
              quern_status_success);
    return output.ToVector();
  };
  const std::vector<float> alone = run(1, Guard::kAfter), shared = run(3, Guard::kBefore);
  size_t written = 0;
  for (size_t at = 0; at < y.size; at++) {
    ASSERT_EQ(BitsOf(alone[at]), BitsOf(shared[at])) << "at " << at;
    written += std::isnan(alone[at]) ? 0 : 1;
  }
  ASSERT_EQ(written, batch * o.heads * query_count * o.value_depth);

  const double scale = std::isnan(o.scale) ? 1 / std::sqrt(o.depth) : o.scale;
  for (size_t row = 0; row < batch * o.heads * query_count; row++) {
    const size_t i = row % query_count, head = row / query_count % o.heads;
    const size_t item = row / query_count / o.heads, key_head = head * o.key_heads / o.heads;
    std::vector<AttendedKey> attended;
    for (size_t j = 0; j < key_count && (!o.causal || j + query_count <= i + key_count); j++) {
      attended.push_back(
          {&keys.floats[k.At(item, key_head, j)], &values.floats[v.At(item, key_head, j)],
           o.mask == quern_attention_mask_none ? 0 : mask.floats[m.At(item, head, i) + j]});
    }
    const Attended expected =
        Attend(&queries[q.At(item, head, i)], attended, o.depth, o.value_depth, scale);
    for (size_t c = 0; c < o.value_depth; c++) {
      ASSERT_NEAR(alone[y.At(item, head, i) + c], expected.output[c], expected.bound)
          << "row " << row << ", column " << c;
    }
  }
}

quern_attention_options RandomOptions(Random& random, size_t deepest) {
  const size_t key_heads = random.Between(1, 2), heads = key_heads * random.Between(1, 3);
  const size_t depth = random.Between(1, deepest);
  quern_attention_options o = Options(heads, key_heads, depth, random.Between(1, deepest));
  o.key_value_type = random.Pick({quern_type_f32, quern_type_f16});
  o.mask = static_cast<quern_attention_mask>(random.Between(0, 2));
  o.causal = random.Coin();
  o.scale = random.Pick({NAN, NAN, -0.5f, 0.0f});
  return o;
}

TEST_P(AttentionTest, RandomShapesAndStrides) {
  Random random;
  for (int i = 0; i < 24; i++) {
    const quern_attention_options o = RandomOptions(random, 20);
    const size_t batch = i == 0 ? 0 : random.Between(1, 2);
    const size_t query_count = random.Between(0, i % 2 == 0 ? 3 : 20);
    TestAttention(random, o, batch, query_count, random.Between(0, i % 4 == 0 ? 150 : 12));
  }
}

TEST_P(LargeAttentionTest, ManyBlocksAndTasks) {
  Random random;
  for (int i = 0; i < 6; i++) {
    TestAttention(random, RandomOptions(random, 40), 1, 60, 290);
    TestAttention(random, RandomOptions(random, 140), 1, 1 + i % 2, 700);
  }
  TestAttention(random, Options(1, 1, 3, 2), 1, 1700, 40);
  TestAttention(random, Options(2, 1, 2100, 1300), 1, 30, 9);
}

// The same query `query_count` times, with a depth of 1, so that each key is its own score.
std::vector<float> Averages(size_t query_count, const std::vector<float>& scores,
                            const std::vector<float>& values, const std::vector<float>& mask = {}) {
  const size_t value_depth = values.size() / scores.size();
  quern_attention_options o = Options(1, 0, 1, value_depth);
  o.mask = mask.empty() ? quern_attention_mask_none : quern_attention_mask_additive;
  const Op op = Create(o);
  const float query = 1;
  const quern_attention_strides repeated = quern_default_attention_strides();
  std::vector<float> output(query_count * value_depth);
  std::vector<char> workspace(WorkspaceSize(op, 1));
  EXPECT_EQ(
      quern_run_attention(op.get(), 1, query_count, scores.size(), &query, &repeated, scores.data(),
                          nullptr, values.data(), nullptr, mask.data(), &repeated, output.data(),
                          nullptr, workspace.data(), workspace.size(), nullptr),
      quern_status_success);
  return {output.end() - static_cast<ptrdiff_t>(value_depth), output.end()};
}

// One query is read in place, and this many fill panels.
constexpr size_t kQueryCounts[] = {1, 17};

TEST_P(AttentionTest, HugeScoresLoseNothing) {
  for (const size_t queries : kQueryCounts) {
    for (const float base : {0.0f, 1e6f, -1e6f}) {
      std::vector<float> scores(300, base - 500), values(300, 7);
      scores[3] = base - 1;
      values[3] = 0;
      scores[290] = base;
      values[290] = 1;
      EXPECT_NEAR(Averages(queries, scores, values)[0], 1 / (1 + std::exp(-1.0)), 2e-7);
    }
    EXPECT_EQ(Averages(queries, {-FLT_MAX, FLT_MAX, 0}, {1, 2, 3})[0], 2);
    EXPECT_EQ(Averages(queries, {1, 2}, {1, 2}, {-FLT_MAX, -FLT_MAX})[0], 1.5f);
  }
}

TEST_P(AttentionTest, AScoreThatOverflowsDownwardsMasksForItsOwnQuery) {
  const Op op = Create(Options(1, 1, 1, 16));
  const float keys[] = {0, -1e30f};
  std::vector<float> values(32, 1), output(32);
  std::fill(values.begin() + 16, values.end(), 3);
  std::vector<char> workspace(WorkspaceSize(op, 1));
  for (const size_t huge : {0, 1}) {
    float queries[2] = {};
    queries[huge] = 1e30f;
    EXPECT_EQ(quern_run_attention(op.get(), 1, 2, 2, queries, nullptr, keys, nullptr, values.data(),
                                  nullptr, nullptr, nullptr, output.data(), nullptr,
                                  workspace.data(), workspace.size(), nullptr),
              quern_status_success);
    EXPECT_EQ(output[16 * huge], 1);
    EXPECT_EQ(output[16 * (1 - huge)], 2);
  }
}

TEST_P(AttentionTest, SmallWeightsKeepTheirPrecision) {
  for (const size_t queries : kQueryCounts) {
    for (const float score : {-0.3f, -0.35f, -5.0f, -20.0f, -60.0f}) {
      const double expected = 1 / (1 + std::exp(-static_cast<double>(score)));
      EXPECT_NEAR(Averages(queries, {0, score}, {0, 1})[0] / expected, 1, 4e-7 - score * 6e-8);
    }
  }
}

TEST_P(AttentionTest, WhatIsNotFiniteStaysWhereTheHeaderSays) {
  for (const size_t queries : kQueryCounts) {
    EXPECT_EQ(BitsOf(Averages(queries, {NAN, 1}, {NAN, -2}, {-INFINITY, -INFINITY})[0]), 0U);
    for (const float score : {NAN, INFINITY}) {
      std::vector<float> scores(200);
      scores[1] = score;
      EXPECT_TRUE(std::isnan(Averages(queries, scores, std::vector<float>(200))[0]));
      EXPECT_TRUE(std::isnan(Averages(queries, {0, 0}, {1, 2}, {score, -INFINITY})[0]));
    }
    const std::vector<float> y =
        Averages(queries, {0, 0, 0}, {1, NAN, NAN, NAN, 3, 4}, {0, -INFINITY, 0});
    EXPECT_EQ(y[0], 2);
    EXPECT_TRUE(std::isnan(y[1]));
  }
}

TEST_P(LargeAttentionTest, ALongAverageDoesNotDrift) {
  for (const size_t queries : kQueryCounts) {
    const std::vector<float> tenths(200000, 0.1f);
    EXPECT_NEAR(Averages(queries, tenths, tenths)[0], 0.1, 5e-6);
  }
}

TEST_P(AttentionTest, WorkspaceStaysUnderAMegabyte) {
  for (const size_t depth : {1, 17, 33, 64, 129, 250, 256}) {
    for (const size_t value_depth : {1, 33, 256}) {
      EXPECT_LT(WorkspaceSize(Create(Options(1, 1, depth, value_depth)), 1), 1000000U);
    }
  }
}

TEST(Attention, RefusesBadOptions) {
  const auto status_of = [](const quern_attention_options& o) {
    quern_attention* op = nullptr;
    const quern_status status = quern_create_attention(&o, &op);
    quern_delete_attention(op);
    return status;
  };
  EXPECT_EQ(status_of(Options(0, 0, 4, 4)), quern_status_invalid_shape);
  EXPECT_EQ(status_of(Options(2, 2, 0, 4)), quern_status_invalid_shape);
  EXPECT_EQ(status_of(Options(2, 2, 4, QUERN_MAX_ATTENTION_DIMENSION + 1)),
            quern_status_invalid_shape);
  EXPECT_EQ(status_of(Options(3, 2, 4, 4)), quern_status_invalid_groups);
  quern_attention_options o = Options(2, 0, 4, 0);
  EXPECT_EQ(status_of(o), quern_status_success);
  o.scale = INFINITY;
  EXPECT_EQ(status_of(o), quern_status_invalid_scale);
  o.mask = static_cast<quern_attention_mask>(3);
  EXPECT_EQ(status_of(o), quern_status_invalid_enum);
  o.key_value_type = quern_type_bf16;
  EXPECT_EQ(status_of(o), quern_status_invalid_type);
}

TEST(Attention, RefusesBadArgumentsAndWritesNothing) {
  const Op op = Create(Options(2, 2, 2, 2));
  const std::vector<float> in(8);
  const GuardedBuffer<float> output(8);
  std::vector<char> workspace(WorkspaceSize(op, 1));
  const auto run = [&](size_t key_count, const float* keys, quern_attention_strides strides,
                       size_t size) {
    return quern_run_attention(op.get(), 1, 2, key_count, in.data(), nullptr, keys, nullptr,
                               in.data(), nullptr, nullptr, nullptr, output.data(), &strides,
                               workspace.data(), size, nullptr);
  };
  const size_t size = workspace.size();
  EXPECT_EQ(run(2, nullptr, {8, 4, 2}, size), quern_status_null_pointer);
  EXPECT_EQ(run(2, in.data(), {8, 2, 2}, size), quern_status_invalid_stride);
  EXPECT_EQ(run(2, in.data(), {8, 4, 0}, size), quern_status_invalid_stride);
  EXPECT_EQ(run(SIZE_MAX / 2, in.data(), {8, 4, 2}, size), quern_status_size_overflow);
  EXPECT_EQ(run(2, output.data(), {8, 4, 2}, size), quern_status_buffers_overlap);
  EXPECT_EQ(run(2, in.data(), {8, 4, 2}, size - 1), quern_status_workspace_too_small);
  EXPECT_TRUE(output.Untouched());
}

}  // namespace
}  // namespace quern::test
