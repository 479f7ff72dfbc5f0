#include "bench/support/run.h"
#include "src/ukernels/elementwise/i8_table/table.h"

namespace quern::bench {
namespace {

void Register(const quern_i8_table_config& config) {
  const Buffer<uint8_t> table = RandomBuffer<uint8_t>(256, 0, 255);
  RegisterRun<uint8_t, uint8_t>(
      config.name, [=](size_t n, auto x, auto y) { config.ukernel(n, x, y, table.data()); }, 0,
      255);
}

QUERN_BENCHMARK_VARIANTS(i8_table, Register);

}  // namespace
}  // namespace quern::bench
