#include "bench/support/buffer.h"
#include "bench/support/variants.h"
#include "src/ukernels/f32_winograd_product/product.h"

namespace quern::bench {
namespace {

void Product(benchmark::State& state, const quern_f32_winograd_product_config& config) {
  constexpr size_t kDepth = 128;
  constexpr size_t kWidth = 128;
  const auto points = static_cast<size_t>(state.range(0));
  const auto tiles = static_cast<size_t>(state.range(1));
  const Buffer<float> input = RandomBuffer(tiles * points * kDepth);
  const Buffer<float> weights = RandomBuffer(3 * kDepth * kWidth);
  Buffer<float> output(tiles * points * kWidth);
  const quern_winograd_product product = {points,          tiles,
                                          kDepth,          kWidth / config.lanes,
                                          input.data(),    tiles * points * config.lanes,
                                          weights.data(),  output.data(),
                                          points * kWidth, kWidth};
  for ([[maybe_unused]] auto _ : state) {
    config.ukernel(&product);
  }
  SetRate(state, "FLOP", static_cast<double>(2 * output.size() * kDepth));
}

void Register(const quern_f32_winograd_product_config& config) {
  benchmark::RegisterBenchmark(config.name, Product, config)
      ->ArgNames({"points", "tiles"})
      ->ArgsProduct({{4, 6}, {1, 4}});
}

QUERN_BENCHMARK_VARIANTS(f32_winograd_product, Register);

}  // namespace
}  // namespace quern::bench
