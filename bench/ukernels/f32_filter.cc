#include "bench/support/buffer.h"
#include "bench/support/variants.h"
#include "src/ukernels/image/f32_filter/filter.h"

namespace quern::bench {
namespace {

void Filter(benchmark::State& state, quern_filter_ukernel_fn ukernel, quern_type type,
            size_t row_count) {
  constexpr size_t kCount = 256;
  constexpr size_t kStride = kCount + 16;
  const auto height = static_cast<size_t>(state.range(0));
  const auto width = static_cast<size_t>(state.range(1));
  // The u8 kernel reads the same bytes as integers.
  const Buffer<float> input = RandomBuffer((row_count + height) * kStride, 1, 2);
  const Buffer<float> weights = RandomBuffer(height * width);
  Buffer<float> output(row_count * kCount);
  std::vector<const void*> rows;
  for (size_t start = 0; start < input.size(); start += kStride) {
    rows.push_back(&input[start]);
  }
  const quern_filter_mask mask = {height, width, 1, weights.data(), 0x1p-16f, 0, 0, 0};
  for ([[maybe_unused]] auto _ : state) {
    ukernel(row_count, kCount, rows.data(), 0, &mask, type, output.data(), kCount);
  }
  SetRate(state, "products", static_cast<double>(output.size() * height * width));
}

void Folded(benchmark::State& state, const quern_f32_filter_config& config) {
  constexpr size_t kCount = 1024;
  const auto side = static_cast<size_t>(state.range(0));
  const Buffer<uint8_t> input(kCount + side);
  const std::vector<const void*> rows(side, input.data());
  const Buffer<uint32_t> weights(side);
  Buffer<int16_t> line(input.size());
  Buffer<uint8_t> output(kCount);
  const quern_folded_mask mask = {side, side, 1, weights.data(), weights.data(), 0, 1, 0, 0, 0};
  for ([[maybe_unused]] auto _ : state) {
    config.fold_down(line.size(), rows.data(), &mask, line.data());
    config.fold_across(kCount, line.data(), &mask, output.data());
  }
  SetRate(state, "products", static_cast<double>(kCount * 2 * side));
}

void Register(const quern_f32_filter_config& config) {
  const auto add = [&](const char* suffix, quern_filter_ukernel_fn ukernel, quern_type type) {
    benchmark::RegisterBenchmark((std::string(config.name) + suffix).c_str(), Filter, ukernel, type,
                                 config.rows)
        ->ArgNames({"height", "width"})
        ->Args({3, 3})
        ->Args({7, 7})
        ->Args({1, 11})
        ->Args({11, 1});
  };
  add("/f32", config.ukernel, quern_type_f32);
  add("/u32", config.u32_ukernel, quern_type_u32);
  if (config.u8_ukernel != nullptr) {
    add("/u8", config.u8_ukernel, quern_type_u8);
    benchmark::RegisterBenchmark((std::string(config.name) + "/folded").c_str(), Folded, config)
        ->ArgName("side")
        ->Arg(5)
        ->Arg(11);
  }
}

QUERN_BENCHMARK_VARIANTS(f32_filter, Register);

}  // namespace
}  // namespace quern::bench
