#include "bench/support/run.h"
#include "quern/activation-layer.h"

namespace quern::bench {
namespace {

void Register(const quern_f32_gated_config& config) {
  const std::string name = config.name;
  const auto add = [&](const char* activation, quern_f32_gated_ukernel_fn ukernel) {
    RegisterRun<float>(
        name + activation, [=](size_t n, auto x, auto y) { ukernel(n, x, x, y); }, -5, 5);
  };
  add("/silu", config.silu);
  add("/gelu", config.gelu);
  add("/gelu_tanh", config.gelu_tanh);
}

QUERN_BENCHMARK_VARIANTS(f32_gated, Register);

}  // namespace
}  // namespace quern::bench
