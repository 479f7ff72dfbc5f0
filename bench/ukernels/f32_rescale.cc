#include "bench/support/run.h"
#include "src/ukernels/elementwise/f32_rescale/rescale.h"

namespace quern::bench {
namespace {

void Register(const quern_f32_rescale_config& config) {
  RegisterRun<float>(config.name,
                     [=](size_t n, auto x, auto y) { config.ukernel(n, x, 2000, 4, 0.25f, y); });
}

QUERN_BENCHMARK_VARIANTS(f32_rescale, Register);

}  // namespace
}  // namespace quern::bench
