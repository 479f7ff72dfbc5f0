// An hour of streamed audio beside a minute of it: the time a frame, and the heap in use.
#include <malloc.h>

#include <string>

#include "bench/support/compare.h"
#include "bench/support/spectrum.h"

namespace quern::bench {
namespace {

constexpr size_t kHop = 160;
constexpr size_t kFramesAMinute = 6000;

size_t HeapInUse() { return mallinfo2().uordblks + mallinfo2().hblkhd; }

// Each minute of the hour takes turns with the first minute of a fresh stream.
void Compare(const std::string& name, quern_log_mel_options options) {
  options.clip_length = 0;
  LogMelJob job(options, 100 * kHop);
  const auto hour = Create(quern_create_log_mel_stream, quern_delete_log_mel_stream, job.op.get());
  const auto minute =
      Create(quern_create_log_mel_stream, quern_delete_log_mel_stream, job.op.get());
  size_t frames = 0;
  const auto push_a_minute = [&](quern_log_mel_stream* stream) {
    const auto start = std::chrono::steady_clock::now();
    for (size_t i = 0; i < kFramesAMinute; i++) {
      size_t count = 0;
      quern_push_log_mel_stream(stream, kHop, &job.samples[i % 100 * kHop], 1, job.features.data(),
                                &count);
      frames += count;
    }
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };

  const size_t heap = HeapInUse();
  double hour_seconds = 0;
  double minute_seconds = 0;
  for (int i = 0; i < 60; i++) {
    Require(quern_reset_log_mel_stream(minute.get()));
    minute_seconds += push_a_minute(minute.get());
    hour_seconds += push_a_minute(hour.get());
    if (HeapInUse() != heap) {
      Require(false, "the heap grew");
    }
  }
  Require(frames >= 120 * (kFramesAMinute - 2), "frames are missing");
  Report(name + " log-mel of an hour in 10 ms chunks, a frame; the heap does not grow",
         "Quern on a minute", hour_seconds / 60 / kFramesAMinute,
         minute_seconds / 60 / kFramesAMinute);
}

}  // namespace
}  // namespace quern::bench

int main() {
  quern::bench::Compare("Whisper", quern_whisper_log_mel_options(80));
  quern::bench::Compare("Kaldi", quern_kaldi_log_mel_options(16000, 80));
}
