#include <string>

#include "bench/support/spectrum.h"
#include "bench/support/variants.h"

namespace quern::bench {
namespace {

void Transform(benchmark::State& state, size_t size, bool inverse) {
  quern_stft_options options = quern_default_stft_options();
  options.fft_size = size;
  options.hop = size / 4;
  const auto stft = Create(quern_create_stft, quern_delete_stft, &options);
  const auto istft = Create(quern_create_istft, quern_delete_istft, &options);
  Buffer<float> samples = RandomBuffer(160000);
  const size_t frames = SizeFrom(quern_get_stft_output_frames, stft.get(), samples.size());
  Buffer<float> spectra = RandomBuffer(frames * (size + 2));
  Buffer<char> workspace(
      inverse ? SizeFrom(quern_get_istft_workspace_size, istft.get(), frames, 1)
              : SizeFrom(quern_get_stft_workspace_size, stft.get(), samples.size(), 1));
  for ([[maybe_unused]] auto _ : state) {
    if (inverse) {
      quern_run_istft(istft.get(), frames, samples.size(), spectra.data(), samples.data(),
                      workspace.data(), workspace.size(), nullptr);
    } else {
      quern_run_stft(stft.get(), samples.size(), samples.data(), spectra.data(), workspace.data(),
                     workspace.size(), nullptr);
    }
  }
  SetRate(state, "frames", static_cast<double>(frames));
}

void Register() {
  for (const size_t size : {400, 512, 2048}) {
    for (const bool inverse : {false, true}) {
      RegisterOnEveryIsa((inverse ? "istft/" : "stft/") + std::to_string(size),
                         [=](benchmark::State& state) { Transform(state, size, inverse); });
    }
  }
}

QUERN_BENCHMARK_OPERATOR(Register);

}  // namespace
}  // namespace quern::bench
