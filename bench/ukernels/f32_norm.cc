#include "bench/support/run.h"
#include "quern/norm.h"

namespace quern::bench {
namespace {

void Register(const quern_f32_norm_config& config) {
  const std::string name = config.name;
  for (const size_t count : {64, 512}) {
    const auto layer = [=](size_t n, auto x, auto y) {
      config.layer_norm(n / count, count, x, count, x, x, y, count, 1e-5f);
    };
    const auto rms = [=](size_t n, auto x, auto y) {
      config.rms_norm(n / count, count, x, count, x, y, count, 1e-6f);
    };
    RegisterRun<float>(name + "/layer/count:" + std::to_string(count), layer, -5, 5);
    RegisterRun<float>(name + "/rms/count:" + std::to_string(count), rms, -5, 5);
  }
}

QUERN_BENCHMARK_VARIANTS(f32_norm, Register);

}  // namespace
}  // namespace quern::bench
