#include "bench/support/run.h"
#include "src/ukernels/elementwise/i8_softmax/softmax.h"

namespace quern::bench {
namespace {

void Register(const quern_i8_softmax_config& config) {
  quern_softmax_plan plan;
  quern_plan_softmax(0.05f, {1.0f / 256, -128}, &plan);
  RegisterInt8Run(config.name, [=](size_t n, auto x, auto y) { config.ukernel(n, x, y, &plan); });
}

QUERN_BENCHMARK_VARIANTS(i8_softmax, Register);

}  // namespace
}  // namespace quern::bench
