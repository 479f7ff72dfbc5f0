#include <vector>

#include "bench/support/run.h"
#include "src/ukernels/channelwise/f32_interpolate/interpolate.h"

namespace quern::bench {
namespace {

// Doubles the width of a row.
void RegisterDoubling(const std::string& name, quern_f32_interpolate_fn ukernel, size_t channels) {
  std::vector<quern_neighbours> neighbours(2048 / channels);
  for (size_t i = 0; i < neighbours.size(); i++) {
    neighbours[i] = {i / 2 * channels, (i + 1) / 2 * channels, 0.75f, 0.25f};
  }
  RegisterRun<float>(name + "/channels:" + std::to_string(channels), [=](size_t n, auto x, auto y) {
    ukernel(n / channels, channels, x, neighbours.data(), y, channels);
  });
}

void Register(const quern_f32_interpolate_config& config) {
  for (const size_t channels : {2, 64}) {
    RegisterDoubling(std::string(config.name) + "/pick", config.pick, channels);
    RegisterDoubling(std::string(config.name) + "/blend", config.blend, channels);
  }
}

QUERN_BENCHMARK_VARIANTS(f32_interpolate, Register);

}  // namespace
}  // namespace quern::bench
