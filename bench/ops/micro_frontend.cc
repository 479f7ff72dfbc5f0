#include "quern/micro-frontend.h"

#include <string>
#include <utility>

#include "bench/support/buffer.h"
#include "bench/support/variants.h"

namespace quern::bench {
namespace {

// A second of audio, in pushes of `chunk` samples.
void Stream(benchmark::State& state, const quern_micro_frontend_options& options, size_t chunk) {
  quern_micro_frontend* op = nullptr;
  quern_micro_frontend_stream* stream = nullptr;
  quern_create_micro_frontend(&options, &op);
  quern_create_micro_frontend_stream(op, &stream);
  const Buffer<int16_t> input = RandomBuffer<int16_t>(options.sample_rate, -3000, 3000);
  const size_t frames = 1000 / options.hop_ms;
  Buffer<uint16_t> output(frames * options.channels);
  for ([[maybe_unused]] auto _ : state) {
    for (size_t at = 0, count = 0; at < input.size(); at += chunk) {
      if (quern_push_micro_frontend_stream(stream, chunk, &input[at], frames, output.data(),
                                           &count) != quern_status_success) {
        state.SkipWithError("the stream refused");
      }
    }
  }
  SetRate(state, "frames", static_cast<double>(frames));
  quern_delete_micro_frontend_stream(stream);
  quern_delete_micro_frontend(op);
}

void Register() {
  for (const auto& named :
       {std::pair("default", quern_default_micro_frontend_options()),
        std::pair("microwakeword", quern_microwakeword_micro_frontend_options())}) {
    for (const size_t chunk : {16000, 160}) {
      RegisterOnEveryIsa(named.first + ("/chunk:" + std::to_string(chunk)),
                         [=](benchmark::State& state) { Stream(state, named.second, chunk); });
    }
  }
}

QUERN_BENCHMARK_OPERATOR(Register);

}  // namespace
}  // namespace quern::bench
