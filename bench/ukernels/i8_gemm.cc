#include "bench/support/buffer.h"
#include "bench/support/variants.h"
#include "quern/int8-gemm-ukernel.h"

namespace quern::bench {
namespace {

// The kernel alone, on rows that are prepared already.
void Int8Gemm(benchmark::State& state, const quern_i8_gemm_config& config) {
  constexpr size_t kSide = 256;
  const Buffer<int8_t> matrix(kSide * kSide, 3);
  const Buffer<float> scales(kSide, 1e-3f);
  quern_requantization requantization = quern_default_requantization();
  requantization.weight_scales = scales.data();
  requantization.rounding = static_cast<quern_int8_rounding>(state.range(0));
  Buffer<char> prepared(kSide * config.prepared_size(kSide));
  Buffer<char> packed(config.packed_size(kSide, kSide));
  Buffer<int8_t> c(matrix.size());
  config.prepare(kSide, kSide, matrix.data(), kSide, prepared.data());
  config.pack(kSide, kSide, matrix.data(), kSide, 1, &requantization, packed.data());
  for ([[maybe_unused]] auto _ : state) {
    config.ukernel(kSide, kSide, kSide, prepared.data(), packed.data(), c.data(), kSide,
                   &requantization);
  }
  SetRate(state, "operations", 2.0 * kSide * kSide * kSide);
}

void Register(const quern_i8_gemm_config& config) {
  benchmark::RegisterBenchmark(config.name, Int8Gemm, config)
      ->ArgName("rounding")
      ->DenseRange(0, 1);
}

QUERN_BENCHMARK_VARIANTS(i8_gemm, Register);

}  // namespace
}  // namespace quern::bench
