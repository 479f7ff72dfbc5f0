// Both kernels at each count of queries, which shows where one overtakes the other.
#include "bench/support/buffer.h"
#include "bench/support/variants.h"
#include "src/ukernels/matmul/f32_attention/attention.h"

namespace quern::bench {
namespace {

void Attend(benchmark::State& state, const quern_f32_attention_config& config) {
  constexpr size_t kKeys = 512, kDepth = 64, kStep = kDepth * sizeof(float);
  const auto row_count = static_cast<size_t>(state.range(0));
  const auto ukernel = state.range(1) != 0 ? config.attend_in_panels : config.attend_in_place;
  const Buffer<float> queries = RandomBuffer(row_count * kDepth);
  const Buffer<float> keys = RandomBuffer(kKeys * kDepth), values = RandomBuffer(keys.size());
  Buffer<float> output(queries.size());
  Buffer<char> scratch(config.scratch_size(row_count, kDepth, kDepth));
  std::vector<quern_attention_row> rows(row_count);
  for (size_t r = 0; r < row_count; r++) {
    rows[r] = {&queries[r * kDepth], nullptr, &output[r * kDepth], kKeys};
  }
  const quern_attention_head head = {kDepth,        kDepth, quern_type_f32,
                                     quern_type_u8, 0.125f, keys.data(),
                                     values.data(), kStep,  kStep};
  for ([[maybe_unused]] auto _ : state) {
    ukernel(&head, row_count, rows.data(), scratch.data());
  }
  SetRate(state, "FLOP", static_cast<double>(4 * row_count * kKeys * kDepth));
}

void Register(const quern_f32_attention_config& config) {
  benchmark::RegisterBenchmark(config.name, Attend, config)
      ->ArgNames({"queries", "panels"})
      ->ArgsProduct({{1, 4, 8, 12, 16, 48}, {0, 1}});
}

QUERN_BENCHMARK_VARIANTS(f32_attention, Register);

}  // namespace
}  // namespace quern::bench
