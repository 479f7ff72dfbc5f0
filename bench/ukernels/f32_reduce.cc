#include "bench/support/run.h"
#include "src/ukernels/elementwise/f32_reduce/reduce.h"

namespace quern::bench {
namespace {

void Register(const quern_f32_reduce_config& config) {
  const std::string name = config.name;
  RegisterRun<float>(name + "/sum", [=](size_t n, auto x, auto y) { *y = config.sum(n, x); });
  RegisterRun<float>(name + "/peak", [=](size_t n, auto x, auto y) { *y = config.peak(n, x); });
}

QUERN_BENCHMARK_VARIANTS(f32_reduce, Register);

}  // namespace
}  // namespace quern::bench
