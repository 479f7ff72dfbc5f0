#include <string>

#include "bench/support/run.h"
#include "src/ukernels/audio/f32_mix/mix.h"

namespace quern::bench {
namespace {

void Register(const quern_f32_mix_config& config) {
  for (const size_t channels : {2, 6}) {
    const quern_mix mix = {channels, 0, channels, 0.5f};
    const std::string name = config.name + ("/" + std::to_string(channels));
    RegisterRun<float>(name + " of f32", [=](size_t n, auto x, auto y) {
      config.from_f32(&mix, n / channels, x, y);
    });
    RegisterRun<int16_t>(name + " of i16", [=](size_t n, auto x, auto y) {
      config.from_i16(&mix, n / channels, x, y);
    });
  }
}

QUERN_BENCHMARK_VARIANTS(f32_mix, Register);

}  // namespace
}  // namespace quern::bench
