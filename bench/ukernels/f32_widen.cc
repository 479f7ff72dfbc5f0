#include "bench/support/run.h"
#include "src/ukernels/elementwise/f32_widen/widen.h"

namespace quern::bench {
namespace {

void Register(const quern_f32_widen_config& config) {
  const std::string name = config.name;
  RegisterRun<int16_t>(name + "/from_i16",
                       [=](size_t n, auto x, auto y) { config.from_i16(n, x, 2, y); });
  RegisterRun<uint16_t>(name + "/from_f16",
                        [=](size_t n, auto x, auto y) { config.from_f16(n, x, y); });
}

QUERN_BENCHMARK_VARIANTS(f32_widen, Register);

}  // namespace
}  // namespace quern::bench
