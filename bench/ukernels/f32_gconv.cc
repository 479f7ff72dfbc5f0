#include "bench/support/dwconv.h"

namespace quern::bench {
namespace {

void Register(const quern_f32_dwconv_config& config) {
  benchmark::RegisterBenchmark(config.name, TimeDwconv, config, 3, 16);
}

QUERN_BENCHMARK_VARIANTS(f32_gconv, Register);

}  // namespace
}  // namespace quern::bench
