#include "quern/resample.h"

#include <string>

#include "bench/support/buffer.h"
#include "bench/support/variants.h"

namespace quern::bench {
namespace {

// A second of audio, in one call or in pushes of 10 ms.
void Resample(benchmark::State& state, size_t input_rate, size_t output_rate, bool high,
              bool streamed) {
  quern_resample_options options = quern_default_resample_options();
  options.quality = high ? quern_resample_quality_high : quern_resample_quality_default;
  options.input_rate = input_rate;
  options.output_rate = output_rate;
  quern_resample* op = nullptr;
  quern_resample_stream* stream = nullptr;
  size_t size = 0;
  quern_create_resample(&options, &op);
  quern_create_resample_stream(op, &stream);
  quern_get_resample_workspace_size(op, 1, input_rate, 1, &size);
  const Buffer<float> input = RandomBuffer(input_rate);
  Buffer<float> output(output_rate);
  Buffer<char> workspace(size);
  const size_t chunk = streamed ? input_rate / 100 : input_rate;
  for ([[maybe_unused]] auto _ : state) {
    for (size_t at = 0; at < input_rate; at += chunk) {
      size_t count = 0;
      if ((streamed
               ? quern_push_resample_stream(stream, chunk, &input[at], output.size(), output.data(),
                                            &count)
               : quern_run_resample(op, 1, chunk, input.data(), output.data(), workspace.data(),
                                    size, nullptr)) != quern_status_success) {
        state.SkipWithError("the operator refused");
      }
    }
  }
  SetRate(state, "outputs", static_cast<double>(output_rate));
  quern_delete_resample_stream(stream);
  quern_delete_resample(op);
}

void Register() {
  for (const size_t rate : {48000, 44100, 8000}) {
    for (const bool streamed : {false, true}) {
      const std::string name = std::to_string(rate) + (streamed ? " to 16000, 10 ms" : " to 16000");
      for (const bool high : {false, true}) {
        RegisterOnEveryIsa(name + (high ? ", high quality" : ""), [=](benchmark::State& state) {
          Resample(state, rate, 16000, high, streamed);
        });
      }
    }
  }
}

QUERN_BENCHMARK_OPERATOR(Register);

}  // namespace
}  // namespace quern::bench
