#include <string>

#include "bench/support/spectrum.h"
#include "bench/support/variants.h"

namespace quern::bench {
namespace {

void Register() {
  for (const size_t size : {256, 400, 512, 2048}) {
    for (const size_t frames : {1, 3000}) {
      for (const bool inverse : {false, true}) {
        const std::string shape = std::to_string(frames) + "x" + std::to_string(size);
        RegisterOnEveryIsa((inverse ? "irfft/" : "rfft/") + shape, [=](benchmark::State& state) {
          RfftJob job(size, frames);
          for ([[maybe_unused]] auto _ : state) {
            inverse ? job.Inverse() : job.Forward();
          }
          SetRate(state, "frames", static_cast<double>(frames));
        });
      }
    }
  }
}

QUERN_BENCHMARK_OPERATOR(Register);

}  // namespace
}  // namespace quern::bench
