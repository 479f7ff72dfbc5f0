#include "bench/support/buffer.h"
#include "bench/support/gemm.h"
#include "bench/support/variants.h"
#include "quern/gemm-ukernel.h"

namespace quern::bench {
namespace {

void Gemm(benchmark::State& state, const quern_f32_gemm_config& config) {
  const auto m = static_cast<size_t>(state.range(0));
  const auto n = static_cast<size_t>(state.range(1));
  const auto k = static_cast<size_t>(state.range(2));
  const Buffer<float> a = RandomBuffer(m * k);
  Buffer<float> packed(config.packed_count(n, k));
  Buffer<float> c(m * n);
  config.pack(n, k, RandomBuffer(k * n).data(), n, 1, packed.data());
  for ([[maybe_unused]] auto _ : state) {
    config.ukernel(m, n, k, a.data(), k, packed.data(), c.data(), n, nullptr);
  }
  SetRate(state, "FLOP", static_cast<double>(2 * m * n * k));
}

void Register(const quern_f32_gemm_config& config) {
  auto* cases = benchmark::RegisterBenchmark(config.name, Gemm, config)->ArgNames({"m", "n", "k"});
  for (const auto& [m, n, k] : kGemmShapes) {
    cases->Args({static_cast<int64_t>(m), static_cast<int64_t>(n), static_cast<int64_t>(k)});
  }
}

QUERN_BENCHMARK_VARIANTS(f32_gemm, Register);

}  // namespace
}  // namespace quern::bench
