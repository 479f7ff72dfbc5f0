#include "quern/fully-connected.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <memory>
#include <numeric>
#include <vector>

#include "test/support/epilogue.h"
#include "test/support/every-isa.h"
#include "test/support/floats.h"
#include "test/support/guarded-buffer.h"
#include "test/support/random.h"
#include "test/support/threads.h"
#include "test/support/weights.h"

namespace quern::test {
namespace {

QUERN_EVERY_ISA_SUITE(FullyConnectedTest);

using FullyConnected =
    std::unique_ptr<quern_fully_connected, decltype(&quern_delete_fully_connected)>;

FullyConnected Create(const quern_fully_connected_options& o, quern_type type, const void* weights,
                      const float* bias = nullptr) {
  quern_fully_connected* layer = nullptr;
  EXPECT_EQ(quern_create_typed_fully_connected(&o, type, weights, bias, &layer),
            quern_status_success);
  return {layer, quern_delete_fully_connected};
}

void TestRandomLayer(Random& random, quern_type type, size_t most_rows, size_t most_outputs) {
  quern_fully_connected_options o = quern_default_fully_connected_options();
  const size_t depth = o.input_channels = random.Between(1, 40);
  const size_t width = o.output_channels = random.Between(1, most_outputs);
  o.output_min = random.Pick({-INFINITY, 0.0f});
  DrawActivation(random, o);
  const size_t batch = random.Between(0, most_rows);
  const TypedWeights weights(random, type, width * depth);
  const GuardedBuffer<float> bias(random.Floats(width));
  const GuardedBuffer<float> input(random.Floats(batch * depth));
  const GuardedBuffer<float> residual(random.Floats(batch * width));
  const auto run = [&](const FullyConnected& layer, size_t rows, size_t thread_count) {
    const GuardedBuffer<float> output(rows * width);
    const quern_threads threads = Threads(thread_count);
    EXPECT_EQ(quern_run_fully_connected(layer.get(), rows, input.data(), residual.data(),
                                        output.data(), &threads),
              quern_status_success);
    return output.ToVector();
  };
  const FullyConnected layer = Create(o, type, GuardedBuffer(weights.bytes).data(), bias.data());
  const std::vector<float> output = run(layer, batch, 1);
  for (size_t at = 0; at < output.size(); at++) {
    const float* row = &input[at / width * depth];
    const double sum = std::inner_product(row, row + depth, &weights.values[at % width * depth],
                                          double{bias[at % width]});
    ASSERT_NEAR(output[at], ReferenceEpilogue(o, sum, residual[at], at % width), 1e-5);
  }

  // Neither the type, the threads nor the batch changes a bit.
  quern_fully_connected* wide = nullptr;
  ASSERT_EQ(quern_create_fully_connected(&o, weights.values.data(), bias.data(), &wide),
            quern_status_success);
  EXPECT_EQ(run({wide, quern_delete_fully_connected}, batch, 3), output);
  const std::vector<float> first = run(layer, std::min<size_t>(batch, 1), 2);
  EXPECT_TRUE(std::equal(first.begin(), first.end(), output.begin()));

  const GuardedBuffer<char> returned(weights.bytes.size());
  EXPECT_EQ(quern_get_fully_connected_weights(layer.get(), returned.data()), quern_status_success);
  EXPECT_TRUE(returned.ToVector() == weights.bytes);
}

TEST_P(FullyConnectedTest, RandomShapesOfEveryType) {
  Random random;
  for (const quern_type type : {quern_type_f32, quern_type_f16, quern_type_bf16}) {
    for (int i = 0; i < 6; i++) {
      TestRandomLayer(random, type, 14, 80);
    }
    TestRandomLayer(random, type, 3, 600);
    TestRandomLayer(random, type, 200, 20);
  }
}

// Subnormals, infinities and NaNs included.
TEST_P(FullyConnectedTest, EverySixteenBitWeightKeepsItsValue) {
  quern_fully_connected_options o = quern_default_fully_connected_options();
  o.input_channels = 1;
  o.output_channels = 65536;
  std::vector<uint16_t> weights(o.output_channels);
  std::iota(weights.begin(), weights.end(), 0);
  for (const quern_type type : {quern_type_f16, quern_type_bf16}) {
    const float one = 1;
    std::vector<float> output(weights.size());
    ASSERT_EQ(quern_run_fully_connected(Create(o, type, weights.data()).get(), 1, &one, nullptr,
                                        output.data(), nullptr),
              quern_status_success);
    for (const uint16_t bits : weights) {
      const float value = (type == quern_type_f16 ? kF16 : kBf16).Decode(bits);
      ASSERT_TRUE(output[bits] == value || (std::isnan(output[bits]) && std::isnan(value))) << bits;
    }
  }
}

TEST(FullyConnected, CreateRefusesBadOptions) {
  using Options = quern_fully_connected_options;
  const GuardedBuffer<float> unreadable(0);
  quern_fully_connected* layer = nullptr;
  const auto create = [&](quern_type type, void (*spoil)(Options&)) {
    Options o = quern_default_fully_connected_options();
    o.input_channels = o.output_channels = 2;
    spoil(o);
    return quern_create_typed_fully_connected(&o, type, unreadable.data(), nullptr, &layer);
  };
  EXPECT_EQ(create(quern_type_i16, [](Options&) {}), quern_status_invalid_type);
  EXPECT_EQ(create(quern_type_f16, [](Options& o) { o.input_channels = 0; }),
            quern_status_invalid_channels);
  EXPECT_EQ(create(quern_type_f32, [](Options& o) { o.output_channels = SIZE_MAX / 2; }),
            quern_status_size_overflow);
  EXPECT_EQ(
      create(quern_type_bf16, [](Options& o) { o.input_channels = o.output_channels = 1 << 30; }),
      quern_status_size_overflow);
  EXPECT_EQ(create(quern_type_f16, [](Options& o) { o.output_max = NAN; }),
            quern_status_invalid_clamp);
  EXPECT_EQ(create(quern_type_f16, [](Options& o) { std::memset(&o.activation, 1, 4); }),
            quern_status_invalid_enum);
  EXPECT_EQ(layer, nullptr);
}

TEST(FullyConnected, OptionsThatEndWithTheActivationAddTheResidualFirst) {
  using Options = quern_fully_connected_options;
  Options o = quern_default_fully_connected_options();
  o.input_channels = o.output_channels = 1;
  o.output_min = 0;
  // An older caller's padding may hold anything.
  constexpr size_t kEnd = offsetof(Options, activation) + sizeof o.activation;
  std::memset(reinterpret_cast<char*>(&o) + kEnd, 1, sizeof o - kEnd);
  o.struct_size = (kEnd + alignof(Options) - 1) / alignof(Options) * alignof(Options);
  const float one = 1, residual = -3;
  float output = NAN;
  quern_fully_connected* layer = nullptr;
  ASSERT_EQ(quern_create_fully_connected(&o, &one, nullptr, &layer), quern_status_success);
  EXPECT_EQ(quern_run_fully_connected(layer, 1, &one, &residual, &output, nullptr),
            quern_status_success);
  quern_delete_fully_connected(layer);
  EXPECT_EQ(output, 0);
}

TEST(FullyConnected, AnActivationTakesOnlyItsOwnParameters) {
  const std::vector<float> weights(3);
  const auto create = [&](quern_activation activation, const float* parameters, size_t count) {
    quern_fully_connected_options o = quern_default_fully_connected_options();
    o.input_channels = 1;
    o.output_channels = weights.size();
    o.activation = activation;
    o.activation_parameters = parameters;
    o.activation_parameter_count = count;
    quern_fully_connected* layer = nullptr;
    const quern_status status = quern_create_fully_connected(&o, weights.data(), nullptr, &layer);
    quern_delete_fully_connected(layer);
    return status;
  };
  const float values[] = {1, 2, 3, NAN, INFINITY};
  EXPECT_EQ(create(quern_activation_prelu, values, 3), quern_status_success);
  EXPECT_EQ(create(quern_activation_prelu, nullptr, 3), quern_status_null_pointer);
  for (const quern_status status : {
           create(quern_activation_silu, values, 1),
           create(quern_activation_leaky_relu, values, 2),
           create(quern_activation_leaky_relu, values + 4, 1),
           create(quern_activation_hardsigmoid, values, 3),
           create(quern_activation_prelu, values, 0),
           create(quern_activation_prelu, values, 2),
           create(quern_activation_prelu, values + 1, 3),
       }) {
    EXPECT_EQ(status, quern_status_invalid_parameter);
  }
}

}  // namespace
}  // namespace quern::test
