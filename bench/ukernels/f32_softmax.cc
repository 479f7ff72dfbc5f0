#include "bench/support/run.h"
#include "quern/softmax.h"

namespace quern::bench {
namespace {

void Register(const quern_f32_softmax_config& config) {
  const std::string name = config.name;
  for (const size_t count : {10, 128, 2048}) {
    const auto run = [=](size_t n, auto x, auto y) {
      config.ukernel(n / count, count, x, count, y, count);
    };
    RegisterRun<float>(name + "/count:" + std::to_string(count), run, -5, 5);
  }
}

QUERN_BENCHMARK_VARIANTS(f32_softmax, Register);

}  // namespace
}  // namespace quern::bench
