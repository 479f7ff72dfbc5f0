// The layers between a transformer's products, on 64 tokens of 384 channels.
#include "bench/support/buffer.h"
#include "bench/support/operators.h"
#include "bench/support/variants.h"
#include "quern.h"

namespace quern::bench {
namespace {

constexpr size_t kRows = 64;
constexpr size_t kCount = 384;

// run(input, output), on [kRows][kCount].
template <typename Run>
void TimeRows(benchmark::State& state, Run run) {
  const Buffer<float> input = RandomBuffer(kRows * kCount);
  Buffer<float> output(input.size());
  TimeOperator(state, "elements", input.size(), [&] { return run(input.data(), output.data()); });
}

void Softmax(benchmark::State& state) {
  const quern_softmax_options options = quern_default_softmax_options();
  const auto op = Create(quern_create_softmax, quern_delete_softmax, &options);
  TimeRows(state, [&](const float* x, float* y) {
    return quern_run_softmax(op.get(), kRows, kCount, x, kCount, y, kCount, nullptr);
  });
}

void LayerNorm(benchmark::State& state) {
  quern_layer_norm_options options = quern_default_layer_norm_options();
  options.channels = kCount;
  const auto op =
      Create(quern_create_layer_norm, quern_delete_layer_norm, &options, nullptr, nullptr);
  TimeRows(state, [&](const float* x, float* y) {
    return quern_run_layer_norm(op.get(), kRows, x, kCount, y, kCount, nullptr);
  });
}

void RmsNorm(benchmark::State& state) {
  quern_rms_norm_options options = quern_default_rms_norm_options();
  options.channels = kCount;
  const auto op = Create(quern_create_rms_norm, quern_delete_rms_norm, &options, nullptr);
  TimeRows(state, [&](const float* x, float* y) {
    return quern_run_rms_norm(op.get(), kRows, x, kCount, y, kCount, nullptr);
  });
}

template <quern_activation kActivation, bool kIsGated>
void Activate(benchmark::State& state) {
  quern_activation_layer_options options = quern_default_activation_layer_options();
  options.activation = kActivation;
  const auto op = Create(quern_create_activation_layer, quern_delete_activation_layer, &options);
  TimeRows(state, [&](const float* x, float* y) {
    return kIsGated
               ? quern_run_gated_activation_layer(op.get(), kRows, kCount, x, kCount, x, kCount, y,
                                                  kCount, nullptr)
               : quern_run_activation_layer(op.get(), kRows, kCount, x, kCount, y, kCount, nullptr);
  });
}

void Rotary(benchmark::State& state) {
  quern_rotary_options options = quern_default_rotary_options();
  options.depth = 64;
  const auto op = Create(quern_create_rotary, quern_delete_rotary, &options);
  TimeRows(state, [&](const float* x, float* y) {
    return quern_run_rotary(op.get(), kRows, kCount / 64, x, kCount, 64, x, x, y, kCount, 64,
                            nullptr);
  });
}

void AddBias(benchmark::State& state) {
  const quern_binary_options options = quern_default_binary_options();
  const auto op = Create(quern_create_binary, quern_delete_binary, &options);
  const size_t shapes[2][2] = {{kRows, kCount}, {1, kCount}};
  TimeRows(state, [&](const float* x, float* y) {
    return quern_run_binary(op.get(), 2, shapes[0], shapes[1], x, kCount, x, kCount, y, kCount,
                            nullptr);
  });
}

void Register() {
  RegisterOnEveryIsa("softmax", Softmax);
  RegisterOnEveryIsa("layer_norm", LayerNorm);
  RegisterOnEveryIsa("rms_norm", RmsNorm);
  RegisterOnEveryIsa("gelu", Activate<quern_activation_gelu, false>);
  RegisterOnEveryIsa("hardswish", Activate<quern_activation_hardswish, false>);
  RegisterOnEveryIsa("gated_silu", Activate<quern_activation_silu, true>);
  RegisterOnEveryIsa("gated_sigmoid", Activate<quern_activation_sigmoid, true>);
  RegisterOnEveryIsa("rotary", Rotary);
  RegisterOnEveryIsa("add_bias", AddBias);
}

QUERN_BENCHMARK_OPERATOR(Register);

}  // namespace
}  // namespace quern::bench
