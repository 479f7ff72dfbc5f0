#include <gtest/gtest.h>

#include <memory>

#include "quern.h"
#include "test/references/epilogue.h"
#include "test/support/every-isa.h"
#include "test/support/threads.h"
#include "test/testers/quantized-gemm.h"

namespace quern::test {
namespace {

using Options = quern_quantized_fully_connected_options;
using Layer = std::shared_ptr<quern_quantized_fully_connected>;

Options OptionsOf(const QuantizedWeights& w) {
  Options options = quern_default_quantized_fully_connected_options();
  options.format = w.format;
  options.input_channels = w.depth;
  options.output_channels = w.channels;
  return options;
}

quern_status Create(const Options& options, const QuantizedWeights& w, const float* bias = nullptr,
                    Layer* layer = nullptr) {
  // At an odd address.
  const GuardedBuffer<uint8_t> blocks(w.bytes.size() + 1, Guard::kBefore);
  std::copy(w.bytes.begin(), w.bytes.end(), blocks.data() + 1);
  const float* scales = w.format == quern_weight_format_int8 ? w.scales.data() : nullptr;
  quern_quantized_fully_connected* op = nullptr;
  const quern_status status =
      quern_create_quantized_fully_connected(&options, blocks.data() + 1, scales, bias, &op);
  const Layer made(op, quern_delete_quantized_fully_connected);
  if (layer != nullptr) {
    *layer = made;
  }
  return status;
}

// The output starts as `residual`, which is added in place.
std::vector<float> Apply(const Layer& layer, size_t batch, const std::vector<float>& input,
                         const std::vector<float>& residual, size_t thread_count) {
  size_t size = 0;
  EXPECT_EQ(
      quern_get_quantized_fully_connected_workspace_size(layer.get(), batch, thread_count, &size),
      quern_status_success);
  const GuardedBuffer<char> workspace(size);
  const GuardedBuffer<float> x(input), y(residual);
  const quern_threads threads = Threads(thread_count);
  EXPECT_EQ(quern_run_quantized_fully_connected(layer.get(), batch, x.data(), y.data(), y.data(),
                                                workspace.data(), size, &threads),
            quern_status_success);
  return y.ToVector();
}

void TestLayer(const QuantizedWeights& w, size_t batch, quern_activation activation,
               size_t threads) {
  SCOPED_TRACE(testing::Message() << "format " << w.format << ", " << batch << " × " << w.channels
                                  << " × " << w.depth);
  Random random(batch);
  const std::vector<float> input = random.Floats(batch * w.depth), bias = random.Floats(w.channels),
                           residual = random.Floats(batch * w.channels);
  Options options = OptionsOf(w);
  options.activation = activation;
  options.output_min = -0.9f;
  Layer layer;
  ASSERT_EQ(Create(options, w, bias.data(), &layer), quern_status_success);
  const std::vector<float> y = Apply(layer, batch, input, residual, threads);
  const std::vector<float> sums = w.Multiply(batch, input.data(), w.depth);
  for (size_t i = 0; i < y.size(); i++) {
    const float sum = sums[i] + bias[i % w.channels] + residual[i];
    ASSERT_NEAR(y[i], ReferenceEpilogue(options, sum, 0, 0),
                activation == quern_activation_none ? 0 : 1e-6);
  }

  const GuardedBuffer<uint8_t> blocks(w.bytes.size());
  const GuardedBuffer<float> scales(w.channels);
  ASSERT_EQ(quern_get_quantized_fully_connected_weights(layer.get(), blocks.data(), scales.data()),
            quern_status_success);
  EXPECT_TRUE(blocks.ToVector() == w.bytes);
  EXPECT_TRUE(w.format == quern_weight_format_int8 ? scales.ToVector() == w.scales
                                                   : scales.Untouched());
}

QUERN_EVERY_ISA_SUITE(QuantizedFullyConnected);

TEST_P(QuantizedFullyConnected, MatchesTheDefinition) {
  for (const quern_weight_format format : kWeightFormats) {
    const size_t depth = format == quern_weight_format_int8 ? 37 : ShapeOf(format).depth;
    TestLayer({format, 35, depth}, 7, quern_activation_none, 2);
    TestLayer({format, 67, depth}, 1, quern_activation_tanh, 1);
  }
}

QUERN_EVERY_ISA_SUITE(LargeQuantizedFullyConnected);

TEST_P(LargeQuantizedFullyConnected, RandomShapes) {
  Random random;
  for (const quern_weight_format format : kWeightFormats) {
    for (int trial = 0; trial < 6; trial++) {
      const size_t block = ShapeOf(format).depth;
      const QuantizedWeights w(format, random.Between(1, 150),
                               block * random.Between(1, 800 / block));
      TestLayer(w, random.Between(0, trial % 2 == 0 ? 8 : 140), quern_activation_none,
                random.Between(1, 3));
    }
  }
}

TEST_P(LargeQuantizedFullyConnected, TheDeepestInt8RowDoesNotOverflow) {
  const QuantizedWeights w(quern_weight_format_int8, 3, QUERN_MAX_INT8_DEPTH, 0x80);
  const std::vector<float> input(w.depth, 1);
  Layer layer;
  ASSERT_EQ(Create(OptionsOf(w), w, nullptr, &layer), quern_status_success);
  EXPECT_EQ(Apply(layer, 1, input, {0, 0, 0}, 1), w.Multiply(1, input.data(), w.depth));
}

TEST(QuantizedGemmGetters, ListTheirOwnFormat) {
  const struct {
    const quern_quantized_gemm_config* (*get)();
    const quern_quantized_gemm_config* (*list)(size_t);
  } getters[] = {{quern_get_qi8_gemm_config, quern_list_qi8_gemm_config},
                 {quern_get_q8_0_gemm_config, quern_list_q8_0_gemm_config},
                 {quern_get_q4_0_gemm_config, quern_list_q4_0_gemm_config},
                 {quern_get_q4_k_gemm_config, quern_list_q4_k_gemm_config},
                 {quern_get_q6_k_gemm_config, quern_list_q6_k_gemm_config}};
  for (size_t f = 0; f < std::size(getters); f++) {
    EXPECT_EQ(getters[f].get(), getters[f].list(0));
    for (size_t i = 0; getters[f].list(i) != nullptr; i++) {
      TestQuantizedGemm(*getters[f].list(i), {kWeightFormats[f], 5, 256}, 3);
    }
  }
}

// The block formats have these cases as families.
TEST(QuantizedGemmGetters, Int8TakesUnusualValues) {
  for (size_t i = 0; const auto* config = quern_list_qi8_gemm_config(i); i++) {
    TestExtremeBlocks(*config, quern_weight_format_int8);
    TestUnusualInputs(*config, quern_weight_format_int8);
    TestQuantizedGemm(*config, {quern_weight_format_int8, config->nr + 1, 0}, 3);
    TestQuantizedGemm(*config, {quern_weight_format_int8, config->nr + 1, 19}, 2);
  }
}

TEST(QuantizedFullyConnectedErrors, BadShapesAndFormats) {
  for (const quern_weight_format format : kWeightFormats) {
    const QuantizedWeights w(format, 2, 256);
    Options options = OptionsOf(w);
    options.input_channels =
        format == quern_weight_format_int8 ? QUERN_MAX_INT8_DEPTH + 1 : 256 - w.shape.depth / 2;
    EXPECT_EQ(Create(options, w), format == quern_weight_format_int8 ? quern_status_size_overflow
                                                                     : quern_status_partial_block);
    options.input_channels = 0;
    EXPECT_EQ(Create(options, w), quern_status_invalid_channels);
    options = OptionsOf(w);
    options.format = {};
    EXPECT_EQ(Create(options, w), quern_status_invalid_enum);
  }
}

TEST(QuantizedFullyConnectedErrors, BadScales) {
  for (const float scale : {0.0f, -1.0f, INFINITY, NAN}) {
    QuantizedWeights w(quern_weight_format_int8, 3, 4);
    w.scales.back() = scale;
    EXPECT_EQ(Create(OptionsOf(w), w), quern_status_invalid_scale);
  }
  for (const quern_weight_format format : kWeightFormats) {
    for (size_t s = 0; s < ShapeOf(format).scales; s++) {
      QuantizedWeights w(format, 3, 512);
      uint8_t& exponent = w.bytes[w.bytes.size() - w.shape.size + w.shape.scales_at + 2 * s + 1];
      exponent = 0xFC;
      EXPECT_EQ(Create(OptionsOf(w), w), quern_status_invalid_scale);
      exponent = 0xFB;
      EXPECT_EQ(Create(OptionsOf(w), w), quern_status_success);
    }
  }
}

TEST(QuantizeWeights, RoundsAsEachFormatSays) {
  std::vector<float> x(32);
  std::vector<uint8_t> bytes(34);
  float scale = 0;
  const auto quantize = [&](quern_weight_format format, std::initializer_list<float> first) {
    std::copy(first.begin(), first.end(), x.begin());
    EXPECT_EQ(quern_quantize_weights(format, 1, 32, x.data(), bytes.data(), &scale),
              quern_status_success);
    return std::vector<uint8_t>(bytes.begin(), bytes.begin() + 6);
  };
  using Bytes = std::vector<uint8_t>;
  EXPECT_EQ(quantize(quern_weight_format_int8, {-254, 1, 3, -5}), (Bytes{0x81, 0, 2, 0xFE, 0, 0}));
  EXPECT_EQ(scale, 2);
  EXPECT_EQ(quantize(quern_weight_format_q8_0, {-254, 1, 3, -5}),
            (Bytes{0x00, 0x40, 0x81, 1, 2, 0xFD}));
  EXPECT_EQ(quantize(quern_weight_format_q4_0, {16, -16, 1, -1}),
            (Bytes{0x00, 0xC0, 0x80, 0x8F, 0x88, 0x89}));
}

TEST(QuantizeWeights, ARefusedCallWritesNothing) {
  std::vector<float> x(256, 1);
  const GuardedBuffer<uint8_t> bytes(512);
  const GuardedBuffer<float> scale(1);
  const auto quantize = [&](quern_weight_format format, float last, size_t depth = 256) {
    x.back() = last;
    return quern_quantize_weights(format, 1, depth, x.data(), bytes.data(), scale.data());
  };
  EXPECT_EQ(quantize(quern_weight_format_q4_k, 1), quern_status_invalid_type);
  EXPECT_EQ(quantize(quern_weight_format_q4_0, 1, 48), quern_status_partial_block);
  EXPECT_EQ(quantize(quern_weight_format_int8, NAN), quern_status_invalid_scale);
  EXPECT_EQ(quantize(quern_weight_format_int8, -INFINITY), quern_status_invalid_scale);
  EXPECT_EQ(quantize(quern_weight_format_q8_0, 65520 * 127), quern_status_invalid_scale);
  EXPECT_EQ(quantize(quern_weight_format_q4_0, -65520 * 8), quern_status_invalid_scale);
  EXPECT_TRUE(bytes.Untouched() && scale.Untouched());
}

}  // namespace
}  // namespace quern::test
