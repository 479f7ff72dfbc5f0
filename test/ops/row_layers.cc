// Softmax, the norms, activations, rotary embedding and broadcasting arithmetic, as operators.
#include <gtest/gtest.h>

#include <memory>
#include <vector>

#include "quern/activation-layer.h"
#include "quern/binary.h"
#include "quern/int8-binary.h"
#include "quern/norm.h"
#include "quern/rotary.h"
#include "quern/softmax.h"
#include "test/references/binary.h"
#include "test/references/epilogue.h"
#include "test/support/every-isa.h"
#include "test/support/operator.h"
#include "test/support/threads.h"
#include "test/testers/rows.h"

namespace quern::test {
namespace {

QUERN_EVERY_ISA_SUITE(RowLayerTest);
QUERN_EVERY_ISA_SUITE(LargeRowLayerTest);

using Shape = std::vector<size_t>;

void TestReductions(const Rows& x, const quern_threads* threads) {
  const size_t count = x[0].size();
  const auto softmax =
      Make(quern_create_softmax, quern_delete_softmax, quern_default_softmax_options());
  TestRows(
      x,
      [&](size_t rows, auto... buffers) {
        ExpectSuccess(quern_run_softmax(softmax.get(), rows, count, buffers..., threads));
      },
      ReferenceSoftmax);

  const std::vector<float> values = Random().Floats(2 * count);
  for (const bool is_affine : {false, true}) {
    const float* weight = is_affine ? values.data() : nullptr;
    const float* bias = is_affine ? values.data() + count : nullptr;
    quern_layer_norm_options layer_options = quern_default_layer_norm_options();
    quern_rms_norm_options rms_options = quern_default_rms_norm_options();
    layer_options.channels = rms_options.channels = count;
    const auto layer =
        Make(quern_create_layer_norm, quern_delete_layer_norm, layer_options, weight, bias);
    const auto rms = Make(quern_create_rms_norm, quern_delete_rms_norm, rms_options, weight);
    TestRows(
        x,
        [&](auto... rows) { ExpectSuccess(quern_run_layer_norm(layer.get(), rows..., threads)); },
        [&](const auto& row) { return ReferenceLayerNorm(row, weight, bias, 1e-5f); });
    TestRows(
        x, [&](auto... rows) { ExpectSuccess(quern_run_rms_norm(rms.get(), rows..., threads)); },
        [&](const auto& row) { return ReferenceRmsNorm(row, weight, 1e-6f); });
  }
}

TEST_P(RowLayerTest, SoftmaxAndNorms) { TestReductions(HardRows(37), nullptr); }

TEST_P(LargeRowLayerTest, SoftmaxAndNormsOnThreads) {
  const quern_threads threads = Threads(3);
  TestReductions(RandomRows(50, 777), &threads);
  TestReductions(RandomRows(2, 70001, 3, 4), &threads);
}

void TestActivation(quern_activation activation, bool clamps, size_t rows, size_t count,
                    const quern_threads* threads) {
  SCOPED_TRACE(testing::Message() << "activation " << activation);
  const std::vector<float> slopes = Random(2).Floats(count);
  quern_activation_layer_options o = quern_default_activation_layer_options();
  o.activation = activation;
  o.output_max = clamps ? 0.75f : INFINITY;
  o.activation_parameters = slopes.data();
  o.activation_parameter_count = activation == quern_activation_prelu ? count : 0;
  const auto op = Make(quern_create_activation_layer, quern_delete_activation_layer, o);
  const Rows x = RandomRows(rows, count);
  const Rows values = RandomRows(rows, count, 1, -2);
  for (const size_t gap : {0, 2}) {
    const StridedRows input(x, gap);
    const StridedRows value(values, 2 * gap);
    const StridedRows plain(rows, count, 3 * gap);
    ExpectSuccess(quern_run_activation_layer(op.get(), rows, count, input.data(), input.stride(),
                                             plain.data(), plain.stride(), threads));
    ExpectSuccess(quern_run_gated_activation_layer(op.get(), rows, count, input.data(),
                                                   input.stride(), value.data(), value.stride(),
                                                   value.data(), value.stride(), threads));
    ASSERT_TRUE(plain.GapsAreUntouched() && value.GapsAreUntouched());
    for (size_t at = 0; at < rows * count; at++) {
      const size_t r = at / count;
      const size_t c = at % count;
      const double exact = std::min<double>(ReferenceActivation(o, x[r][c], c), o.output_max);
      ASSERT_NEAR(plain.At(r, c), exact, 0x1p-23 * (1 + 10 * std::abs(exact)));
      ASSERT_EQ(value.At(r, c), plain.At(r, c) * values[r][c]);
    }
  }
}

TEST_P(RowLayerTest, EveryActivationPlainAndGated) {
  for (const quern_activation activation : kActivations) {
    TestActivation(activation, false, 5, 19, nullptr);
    TestActivation(activation, true, 2, 3, nullptr);
  }
  TestActivation(quern_activation_prelu, false, 2, 1100, nullptr);
}

TEST_P(LargeRowLayerTest, ActivationsOnThreads) {
  const quern_threads threads = Threads(3);
  for (const auto activation : {quern_activation_silu, quern_activation_prelu}) {
    TestActivation(activation, false, 2, 17000, &threads);
    TestActivation(activation, false, 400, 50, &threads);
  }
}

void TestRotary(size_t tokens, size_t heads, size_t depth, size_t pairs, bool interleaved,
                const quern_threads* threads) {
  quern_rotary_options o = quern_default_rotary_options();
  o.depth = depth;
  o.rotated_depth = 2 * pairs == depth ? 0 : 2 * pairs;
  o.pairing = interleaved ? quern_rotary_pairing_interleaved : quern_rotary_pairing_halves;
  const auto op = Make(quern_create_rotary, quern_delete_rotary, o);
  const GuardedBuffer<float> cosines(tokens * pairs);
  const GuardedBuffer<float> sines(tokens * pairs);
  ExpectSuccess(quern_fill_rotary_tables(tokens, 2 * pairs, 7, 100, cosines.data(), sines.data()));

  // From [tokens][heads] to [heads][tokens], and then in place.
  const Rows x = RandomRows(tokens * heads, depth);
  const StridedRows input(x, 1);
  const StridedRows output(x.size(), depth, 2);
  const size_t stride = input.stride();
  ExpectSuccess(quern_run_rotary(op.get(), tokens, heads, input.data(), heads * stride, stride,
                                 cosines.data(), sines.data(), output.data(), output.stride(),
                                 tokens * output.stride(), threads));
  ExpectSuccess(quern_run_rotary(op.get(), tokens, heads, input.data(), heads * stride, stride,
                                 cosines.data(), sines.data(), input.data(), heads * stride, stride,
                                 nullptr));
  ASSERT_TRUE(input.GapsAreUntouched() && output.GapsAreUntouched());
  for (size_t r = 0; r < x.size(); r++) {
    const size_t t = r / heads;
    const BoundedRow expected =
        ReferenceRotary(x[r], pairs, interleaved, &cosines[t * pairs], &sines[t * pairs]);
    for (size_t i = 0; i < depth; i++) {
      ASSERT_TRUE(expected[i].Admits(input.At(r, i))) << r << ", " << i;
      ASSERT_EQ(output.At(r % heads * tokens + t, i), input.At(r, i));
    }
  }
}

TEST_P(RowLayerTest, RotaryInBothPairingsAndLayouts) {
  for (const bool interleaved : {false, true}) {
    TestRotary(3, 2, 40, 20, interleaved, nullptr);
    TestRotary(2, 3, 11, 3, interleaved, nullptr);
  }
}

TEST_P(LargeRowLayerTest, RotaryOnThreads) {
  const quern_threads threads = Threads(2);
  TestRotary(130, 9, 64, 32, false, &threads);
}

TEST(RotaryTables, KeepTheirPrecisionAtLatePositions) {
  float cosines[4];
  float sines[4];
  ExpectSuccess(quern_fill_rotary_tables(2, 4, 1000000, 10000, cosines, sines));
  const double angles[] = {1000000, 10000, 1000001, 10000.01};
  for (size_t i = 0; i < 4; i++) {
    EXPECT_NEAR(cosines[i], std::cos(angles[i]), 0x1p-24);
    EXPECT_NEAR(sines[i], std::sin(angles[i]), 0x1p-24);
  }
  EXPECT_EQ(quern_fill_rotary_tables(1, 3, 0, 10, cosines, sines), quern_status_invalid_shape);
  EXPECT_EQ(quern_fill_rotary_tables(1, 4, 0, NAN, cosines, sines), quern_status_invalid_parameter);
  EXPECT_EQ(quern_fill_rotary_tables(1, 4, 0, 10, sines, sines), quern_status_buffers_overlap);
  EXPECT_EQ(quern_fill_rotary_tables(SIZE_MAX, 4, 0, 10, cosines, sines),
            quern_status_size_overflow);
}

size_t RowsOf(const Shape& shape) {
  size_t rows = 1;
  std::for_each(shape.begin(), shape.end() - 1, [&](size_t size) { rows *= size; });
  return rows;
}

// The element of `x` that goes with element `at` of the result.
float Broadcast(const Rows& x, const Shape& shape, const Shape& result, size_t at) {
  size_t index = 0;
  size_t step = 1;
  for (size_t i = shape.size(); i-- > 0; at /= result[i], step *= shape[i]) {
    index += at % result[i] % shape[i] * step;
  }
  return x[index / shape.back()][index % shape.back()];
}

void TestBinary(const Shape& a_shape, const Shape& b_shape, Random& random,
                const quern_threads* threads = nullptr) {
  SCOPED_TRACE(testing::PrintToString(a_shape) + testing::PrintToString(b_shape));
  quern_binary_options o = quern_default_binary_options();
  o.operation = kBinaryOperations[random.Between(0, 3)];
  const auto op = Make(quern_create_binary, quern_delete_binary, o);
  Shape shape;
  for (size_t i = 0; i < a_shape.size(); i++) {
    shape.push_back(std::max(a_shape[i], b_shape[i]));
  }
  const auto gap = [&] { return random.Pick<size_t>({0, 0, 0, 0, 2}); };
  const Rows a = RandomRows(RowsOf(a_shape), a_shape.back());
  const Rows b = RandomRows(RowsOf(b_shape), b_shape.back(), 3, 1);
  const StridedRows x(a, gap());
  const StridedRows y(b, gap());
  const StridedRows apart(RowsOf(shape), shape.back(), gap());
  const bool in_place = random.Coin();
  const StridedRows& z = in_place && a_shape == shape   ? x
                         : in_place && b_shape == shape ? y
                                                        : apart;
  ExpectSuccess(quern_run_binary(op.get(), shape.size(), a_shape.data(), b_shape.data(), x.data(),
                                 x.stride(), y.data(), y.stride(), z.data(), z.stride(), threads));
  ASSERT_TRUE(z.GapsAreUntouched());
  for (size_t at = 0; at < RowsOf(shape) * shape.back(); at++) {
    ASSERT_EQ(z.At(at / shape.back(), at % shape.back()),
              ReferenceBinary(o.operation, Broadcast(a, a_shape, shape, at),
                              Broadcast(b, b_shape, shape, at)));
  }
}

// With each axis whole on both sides, or repeated on one.
void TestEveryBroadcast(const Shape& shape, const quern_threads* threads = nullptr) {
  Random random(shape.back());
  for (size_t choices = 0; choices < static_cast<size_t>(std::pow(3, shape.size())); choices++) {
    Shape sides[] = {shape, shape, shape};
    for (size_t i = 0, rest = choices; i < shape.size(); i++, rest /= 3) {
      sides[rest % 3][i] = 1;
    }
    TestBinary(sides[0], sides[1], random, threads);
  }
}

TEST_P(RowLayerTest, EveryBroadcast) {
  for (const Shape& shape : {Shape{1}, {2, 3, 2, 5}, {2, 70, 3}, {3, 37}, {40, 1}, {33, 31}}) {
    TestEveryBroadcast(shape);
  }
}

TEST_P(LargeRowLayerTest, BroadcastsOnThreads) {
  const quern_threads threads = Threads(3);
  Random random;
  TestBinary({3, 7, 1100, 3}, {3, 1, 1, 3}, random, &threads);
  TestBinary({5, 1, 9, 40}, {1, 45, 9, 1}, random, &threads);
  TestBinary({2, 1}, {1, 66000}, random, &threads);
}

TEST(RowLayers, RefuseBadOptions) {
  quern_layer_norm_options layer = quern_default_layer_norm_options();
  quern_layer_norm* norm = nullptr;
  EXPECT_EQ(quern_create_layer_norm(&layer, nullptr, nullptr, &norm),
            quern_status_invalid_channels);
  layer.channels = 4;
  layer.epsilon = -1;
  EXPECT_EQ(quern_create_layer_norm(&layer, nullptr, nullptr, &norm),
            quern_status_invalid_parameter);

  quern_rotary_options odd = quern_default_rotary_options();
  quern_rotary* rotary = nullptr;
  odd.depth = 5;
  EXPECT_EQ(quern_create_rotary(&odd, &rotary), quern_status_invalid_shape);
  odd.rotated_depth = 6;
  EXPECT_EQ(quern_create_rotary(&odd, &rotary), quern_status_invalid_shape);

  quern_int8_binary_options int8 = quern_default_int8_binary_options();
  quern_int8_binary* binary = nullptr;
  int8.operation = quern_binary_operation_subtract;
  EXPECT_EQ(quern_create_int8_binary(&int8, &binary), quern_status_invalid_enum);
}

TEST(RowLayers, RefuseBadRuns) {
  const std::vector<float> x(16, 1);
  const GuardedBuffer<float> y(16);
  const auto softmax =
      Make(quern_create_softmax, quern_delete_softmax, quern_default_softmax_options());
  EXPECT_EQ(quern_run_softmax(softmax.get(), 2, 4, x.data(), 3, y.data(), 4, nullptr),
            quern_status_invalid_stride);
  EXPECT_EQ(quern_run_softmax(softmax.get(), 2, 4, y.data(), 5, y.data(), 4, nullptr),
            quern_status_buffers_overlap);

  quern_activation_layer_options slopes = quern_default_activation_layer_options();
  slopes.activation = quern_activation_prelu;
  slopes.activation_parameters = x.data();
  slopes.activation_parameter_count = 3;
  const auto prelu = Make(quern_create_activation_layer, quern_delete_activation_layer, slopes);
  EXPECT_EQ(quern_run_activation_layer(prelu.get(), 1, 4, x.data(), 4, y.data(), 4, nullptr),
            quern_status_invalid_channels);

  quern_rotary_options heads = quern_default_rotary_options();
  heads.depth = 4;
  const auto rotary = Make(quern_create_rotary, quern_delete_rotary, heads);
  EXPECT_EQ(quern_run_rotary(rotary.get(), 2, 2, x.data(), 8, 4, x.data(), x.data(), y.data(), 4, 4,
                             nullptr),
            quern_status_invalid_stride);

  const auto add = Make(quern_create_binary, quern_delete_binary, quern_default_binary_options());
  const size_t square[] = {2, 2};
  const size_t tall[] = {3, 2};
  const size_t column[] = {2, 1};
  EXPECT_EQ(
      quern_run_binary(add.get(), 2, square, tall, x.data(), 2, x.data(), 2, y.data(), 2, nullptr),
      quern_status_invalid_shape);
  // The column spans the same bytes as the output, but is not the output.
  EXPECT_EQ(quern_run_binary(add.get(), 2, square, column, x.data(), 2, y.data(), 3, y.data(), 2,
                             nullptr),
            quern_status_buffers_overlap);
  EXPECT_TRUE(y.Untouched());
}

}  // namespace
}  // namespace quern::test
