#include "bench/support/run.h"
#include "src/ukernels/audio/f32_preemphasis/preemphasis.h"

namespace quern::bench {
namespace {

void Register(const quern_f32_preemphasis_config& config) {
  RegisterRun<float>(config.name,
                     [=](size_t n, auto x, auto y) { config.ukernel(n, x, 15000, 0.97f, y); });
}

QUERN_BENCHMARK_VARIANTS(f32_preemphasis, Register);

}  // namespace
}  // namespace quern::bench
