#include <string>
#include <utility>

#include "bench/support/spectrum.h"
#include "bench/support/variants.h"

namespace quern::bench {
namespace {

void WholeClip(benchmark::State& state, const quern_log_mel_options& options) {
  LogMelJob job(options, 480000);
  for ([[maybe_unused]] auto _ : state) {
    job.Run();
  }
  SetRate(state, "frames", static_cast<double>(job.frame_count));
}

void HopByHop(benchmark::State& state, quern_log_mel_options options) {
  options.clip_length = 0;
  LogMelJob job(options, 4096);
  const auto stream =
      Create(quern_create_log_mel_stream, quern_delete_log_mel_stream, job.op.get());
  size_t count = 0;
  for ([[maybe_unused]] auto _ : state) {
    quern_push_log_mel_stream(stream.get(), options.hop, job.samples.data(), 1, job.features.data(),
                              &count);
  }
  SetRate(state, "frames", 1);
}

void Register() {
  const std::pair<std::string, quern_log_mel_options> presets[] = {
      {"whisper", quern_whisper_log_mel_options(80)},
      {"kaldi", quern_kaldi_log_mel_options(16000, 80)},
      {"librosa", quern_librosa_log_mel_options(22050)}};
  for (const auto& preset : presets) {
    RegisterOnEveryIsa(preset.first + "/clip",
                       [=](auto& state) { WholeClip(state, preset.second); });
    RegisterOnEveryIsa(preset.first + "/stream",
                       [=](auto& state) { HopByHop(state, preset.second); });
  }
}

QUERN_BENCHMARK_OPERATOR(Register);

}  // namespace
}  // namespace quern::bench
