// GEMM, and ResNet-18's fully connected layer.
#include "bench/support/buffer.h"
#include "bench/support/variants.h"
#include "quern.h"

namespace quern::bench {
namespace {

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
  TimeOperator(state, "FLOP", 2 * side * side * side, [&] {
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
  TimeOperator(state, "FLOP", 2 * weights.size(), [&] {
    return quern_run_fully_connected(layer, 1, input.data(), nullptr, output.data(), nullptr);
  });
  quern_delete_fully_connected(layer);
}

void Register() {
  RegisterOnEveryIsa("gemm/256", [](benchmark::State& state) { Gemm(state, 256, false); });
  RegisterOnEveryIsa("gemm/256/transposed_b",
                     [](benchmark::State& state) { Gemm(state, 256, true); });
  RegisterOnEveryIsa("gemm/1024", [](benchmark::State& state) { Gemm(state, 1024, false); });
  RegisterOnEveryIsa("fully_connected", FullyConnected);
}

QUERN_BENCHMARK_OPERATOR(Register);

}  // namespace
}  // namespace quern::bench
