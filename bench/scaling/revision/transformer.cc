// Fully connected layers with narrow weights, attention and softmax.
#include "bench/scaling/revision/case.h"

namespace quern::bench {
namespace {

constexpr size_t kWidth = 1024;

// Any two bytes of Halves() are also a sound scale for a block.
Case Quantized(const std::string& name, quern_weight_format format, size_t rows) {
  auto options = quern_default_quantized_fully_connected_options();
  options.input_channels = options.output_channels = kWidth;
  options.format = format;
  const auto prepare = [=](const Library& library, float* y) {
    const Buffer<float> hundredths(kWidth, 0.01f);
    const float* scales = format == quern_weight_format_int8 ? hundredths.data() : nullptr;
    const auto op =
        CreateWith(API(quern_create_quantized_fully_connected),
                   API(quern_delete_quantized_fully_connected), options, Halves(), scales, nullptr);
    const size_t size =
        SizeFrom(API(quern_get_quantized_fully_connected_workspace_size), op.get(), rows, 1);
    return BindWorkspace(size, API(quern_run_quantized_fully_connected), op, rows, Floats(),
                         nullptr, y);
  };
  return FloatCase("quantized/" + name + "/" + Sizes({rows, kWidth, kWidth}), rows * kWidth, 1e-4,
                   prepare);
}

Case HalfWeights(const std::string& name, quern_type type, size_t rows) {
  quern_fully_connected_options options = quern_default_fully_connected_options();
  options.input_channels = options.output_channels = kWidth;
  const auto prepare = [=](const Library& library, float* y) {
    const auto op = CreateWith(API(quern_create_typed_fully_connected),
                               API(quern_delete_fully_connected), options, type, Halves(), nullptr);
    return Bind(API(quern_run_fully_connected), op, rows, Floats(), nullptr, y, nullptr);
  };
  return FloatCase("fully_connected/" + name + "/" + Sizes({rows, kWidth, kWidth}), rows * kWidth,
                   1e-5, prepare);
}

Case Attention(size_t queries, size_t keys) {
  quern_attention_options o = quern_default_attention_options();
  o.heads = o.key_heads = 6;
  o.depth = o.value_depth = 64;
  const auto prepare = [=](const Library& library, float* y) {
    const auto op = CreateWith(API(quern_create_attention), API(quern_delete_attention), o);
    const size_t size = SizeFrom(API(quern_get_attention_workspace_size), op.get(), 1);
    return BindWorkspace(size, API(quern_run_attention), op, 1, queries, keys, Floats(), nullptr,
                         Weights(), nullptr, Floats(), nullptr, nullptr, nullptr, y, nullptr);
  };
  return FloatCase("attention/" + Sizes({queries, keys}), o.heads * queries * o.depth, 1e-4,
                   prepare);
}

Case Softmax(size_t rows) {
  const auto prepare = [=](const Library& library, float* y) {
    const auto ukernel = API(quern_get_f32_softmax_config)()->ukernel;
    return [=, x = Floats()] { ukernel(rows, kWidth, x, kWidth, y, kWidth); };
  };
  return FloatCase("ukernel/f32_softmax/" + Sizes({rows, kWidth}), rows * kWidth, 1e-5, prepare);
}

}  // namespace

void AddTransformers(Cases& cases) {
  for (const size_t rows : {1, 48}) {
    cases.push_back(Quantized("int8", quern_weight_format_int8, rows));
    cases.push_back(Quantized("q8_0", quern_weight_format_q8_0, rows));
    cases.push_back(Quantized("q4_0", quern_weight_format_q4_0, rows));
    cases.push_back(Quantized("q4_k", quern_weight_format_q4_k, rows));
    cases.push_back(Quantized("q6_k", quern_weight_format_q6_k, rows));
    cases.push_back(HalfWeights("f16", quern_type_f16, rows));
    cases.push_back(HalfWeights("bf16", quern_type_bf16, rows));
  }
  cases.push_back(Attention(1, 512));
  cases.push_back(Attention(256, 256));
  cases.push_back(Softmax(16));
}

}  // namespace quern::bench
