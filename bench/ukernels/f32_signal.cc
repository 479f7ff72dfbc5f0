#include <string>

#include "bench/support/buffer.h"
#include "bench/support/variants.h"
#include "src/ukernels/audio/f32_signal/signal.h"

namespace quern::bench {
namespace {

constexpr size_t kCount = 2048;

template <typename Input, typename Step>
void RegisterStep(const std::string& name, Step step) {
  benchmark::RegisterBenchmark(name.c_str(), [=](benchmark::State& state) {
    const Buffer<Input> input = RandomBuffer<Input>(kCount, 1024, 30000);
    Buffer<float> output(kCount);
    for ([[maybe_unused]] auto _ : state) {
      step(input.data(), output.data());
    }
    SetRate(state, "elements", kCount);
  });
}

void Register(const quern_f32_signal_config& config) {
  const std::string name = config.name;
  RegisterStep<int16_t>(name + "/from_i16",
                        [=](auto x, auto y) { config.from_i16(kCount, x, 2, y); });
  RegisterStep<uint16_t>(name + "/from_f16",
                         [=](auto x, auto y) { config.from_f16(kCount, x, y); });
  RegisterStep<float>(name + "/add", [=](auto x, auto y) { config.add(kCount, x, x, y); });
  RegisterStep<float>(name + "/sum_and_emphasize", [=](auto x, auto y) {
    config.emphasize(kCount, x, config.sum(kCount, x) / kCount, 0.97f, y);
  });
  RegisterStep<float>(name + "/peak_and_clamp", [=](auto x, auto y) {
    config.clamp(kCount, x, config.peak(kCount, x) - 8, 4, 0.25f, y);
  });
}

QUERN_BENCHMARK_VARIANTS(f32_signal, Register);

}  // namespace
}  // namespace quern::bench
