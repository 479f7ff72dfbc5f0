// What the resampler's one-shot and streaming forms share.
#ifndef QUERN_OPS_AUDIO_RESAMPLE_H
#define QUERN_OPS_AUDIO_RESAMPLE_H

#include "quern/resample.h"
#include "src/ukernels/audio/f32_polyphase/polyphase.h"

// Times are counted in steps of the common rate, on which input i lies at i·up and output j at
// j·down. QUERN_MAX_BUFFER_SIZE and QUERN_MAX_RESAMPLE_TERM keep them within 64 bits.
struct quern_resample {
  uint64_t up;
  uint64_t down;
  // How far the filter reaches to each side.
  uint64_t reach;
  const struct quern_f32_polyphase_config* kernel;
  struct quern_polyphase_bank bank;
};

// The outputs that lie before `time`, with `lead` to spare.
static inline uint64_t resample_outputs_before(const struct quern_resample* op, uint64_t time,
                                               uint64_t lead) {
  return time > lead ? (time - lead - 1) / op->down + 1 : 0;
}

// The outputs whose windows end within the first `samples`.
static inline uint64_t resample_ready_outputs(const struct quern_resample* op, uint64_t samples) {
  return resample_outputs_before(op, samples * op->up, op->reach);
}

// One past the last sample in an output's window.
static inline uint64_t resample_window_end(const struct quern_resample* op, uint64_t output) {
  return (output * op->down + op->reach) / op->up + 1;
}

// Gives `count` outputs from number `first` on. `window` is the first one's.
void quern_resample_outputs(const struct quern_resample* op, size_t first, size_t count,
                            const float* window, float* output);

#endif
