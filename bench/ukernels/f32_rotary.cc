#include "bench/support/run.h"
#include "quern/rotary.h"

namespace quern::bench {
namespace {

void Register(const quern_f32_rotary_config& config) {
  const std::string name = config.name;
  const auto add = [&](const char* pairing, quern_f32_rotary_ukernel_fn ukernel) {
    RegisterRun<float>(name + pairing, [=](size_t n, auto x, auto y) {
      ukernel(n / 64, 32, x, 64, x, x + 32, y, 64);
    });
  };
  add("/halves", config.halves);
  add("/interleaved", config.interleaved);
}

QUERN_BENCHMARK_VARIANTS(f32_rotary, Register);

}  // namespace
}  // namespace quern::bench
