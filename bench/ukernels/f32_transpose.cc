#include "bench/support/buffer.h"
#include "bench/support/variants.h"
#include "src/ukernels/elementwise/f32_transpose/transpose.h"

namespace quern::bench {
namespace {

constexpr size_t kColumns = 258;

void Transpose(benchmark::State& state, const quern_f32_transpose_config& config) {
  const auto rows = static_cast<size_t>(state.range(0));
  const Buffer<float> input = RandomBuffer(rows * kColumns);
  Buffer<float> output(input.size());
  for ([[maybe_unused]] auto _ : state) {
    config.ukernel(rows, kColumns, input.data(), kColumns, output.data(), rows,
                   state.range(1) != 0);
  }
  SetRate(state, "elements", static_cast<double>(input.size()));
}

void Register(const quern_f32_transpose_config& config) {
  benchmark::RegisterBenchmark(config.name, Transpose, config)
      ->ArgNames({"rows", "f16"})
      ->ArgsProduct({{4, 96}, {0, 1}});
}

QUERN_BENCHMARK_VARIANTS(f32_transpose, Register);

}  // namespace
}  // namespace quern::bench
