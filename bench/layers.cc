// The operators around convolution, at ResNet-18's sizes.
#include "bench/support/buffer.h"
#include "bench/support/variants.h"
#include "quern.h"

namespace quern::bench {
namespace {

template <typename Run>
void Time(benchmark::State& state, const char* unit, size_t amount, Run run) {
  for ([[maybe_unused]] auto _ : state) {
    if (const quern_status status = run(); status != quern_status_success) {
      state.SkipWithError(quern_status_string(status));
      break;
    }
  }
  SetRate(state, unit, static_cast<double>(amount));
}

void Gemm(benchmark::State& state, size_t side, bool transpose_b) {
  quern_gemm_options options = quern_default_gemm_options();
  options.transpose_b = transpose_b;
  quern_gemm* gemm = nullptr;
  quern_create_gemm(&options, &gemm);
  size_t size = 0;
  quern_get_gemm_workspace_size(gemm, side, side, side, 1, &size);
  Buffer<char> workspace(size);
  const Buffer<float> a = RandomBuffer(side * side);
  const Buffer<float> b = RandomBuffer(side * side);
  Buffer<float> c(side * side);
  Time(state, "FLOP", 2 * side * side * side, [&] {
    return quern_run_gemm(gemm, side, side, side, a.data(), side, b.data(), side, c.data(), side,
                          workspace.data(), size, nullptr);
  });
  quern_delete_gemm(gemm);
}

void FullyConnected(benchmark::State& state) {
  quern_fully_connected_options options = quern_default_fully_connected_options();
  options.input_channels = 512;
  options.output_channels = 1000;
  const Buffer<float> weights = RandomBuffer(options.input_channels * options.output_channels);
  const Buffer<float> input = RandomBuffer(options.input_channels);
  Buffer<float> output(options.output_channels);
  quern_fully_connected* layer = nullptr;
  quern_create_fully_connected(&options, weights.data(), nullptr, &layer);
  Time(state, "FLOP", 2 * weights.size(), [&] {
    return quern_run_fully_connected(layer, 1, input.data(), nullptr, output.data(), nullptr);
  });
  quern_delete_fully_connected(layer);
}

void MaxPool(benchmark::State& state) {
  quern_max_pool2d_options options = quern_default_max_pool2d_options();
  options.channels = 64;
  options.kernel_height = options.kernel_width = 3;
  options.padding_top = options.padding_left = options.padding_bottom = options.padding_right = 1;
  const Buffer<float> input = RandomBuffer(options.channels * 112 * 112);
  Buffer<float> output(input.size() / 4);
  quern_max_pool2d* pool = nullptr;
  quern_create_max_pool2d(&options, &pool);
  Time(state, "inputs", input.size(), [&] {
    return quern_run_max_pool2d(pool, 1, 112, 112, input.data(), output.data(), nullptr);
  });
  quern_delete_max_pool2d(pool);
}

void GlobalAveragePool(benchmark::State& state) {
  quern_global_average_pool2d_options options = quern_default_global_average_pool2d_options();
  options.channels = 512;
  const Buffer<float> input = RandomBuffer(options.channels * 7 * 7);
  Buffer<float> output(options.channels);
  quern_global_average_pool2d* pool = nullptr;
  quern_create_global_average_pool2d(&options, &pool);
  Time(state, "inputs", input.size(), [&] {
    return quern_run_global_average_pool2d(pool, 1, 7, 7, input.data(), output.data(), nullptr);
  });
  quern_delete_global_average_pool2d(pool);
}

void Register() {
  RegisterOnEveryIsa("gemm/256", [](benchmark::State& state) { Gemm(state, 256, false); });
  RegisterOnEveryIsa("gemm/256/transposed_b",
                     [](benchmark::State& state) { Gemm(state, 256, true); });
  RegisterOnEveryIsa("gemm/1024", [](benchmark::State& state) { Gemm(state, 1024, false); });
  RegisterOnEveryIsa("fully_connected", FullyConnected);
  RegisterOnEveryIsa("max_pool2d", MaxPool);
  RegisterOnEveryIsa("global_average_pool2d", GlobalAveragePool);
}

QUERN_BENCHMARK_OPERATOR(Register);

}  // namespace
}  // namespace quern::bench
