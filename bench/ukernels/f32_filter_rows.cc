#include "bench/support/buffer.h"
#include "bench/support/variants.h"
#include "quern/filter-ukernel.h"

namespace quern::bench {
namespace {

void Time(benchmark::State& state, const quern_f32_filter_rows_config& config) {
  constexpr size_t kRows = 12;
  constexpr size_t kCount = 1920;
  constexpr size_t kStride = kCount + 16;
  const auto side = static_cast<size_t>(state.range(0));
  const Buffer<float> image = RandomBuffer((kRows + side - 1) * kStride);
  std::vector<const float*> rows;
  for (size_t at = 0; at < image.size(); at += kStride) {
    rows.push_back(&image[at]);
  }
  Buffer<float> packed(config.packed_count(side, side));
  config.pack(side, side, RandomBuffer(side * side).data(), packed.data());
  Buffer<float> output(kRows * kCount);
  for ([[maybe_unused]] auto _ : state) {
    config.ukernel(kRows, kCount, 1, side, side, rows.data(), packed.data(), quern_type_f32,
                   output.data(), kCount);
  }
  SetRate(state, "terms", static_cast<double>(output.size() * side * side));
}

void Register(const quern_f32_filter_rows_config& config) {
  benchmark::RegisterBenchmark(config.name, Time, config)->ArgName("side")->Arg(3)->Arg(7);
}

QUERN_BENCHMARK_VARIANTS(f32_filter_rows, Register);

}  // namespace
}  // namespace quern::bench
