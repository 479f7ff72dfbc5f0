// What the resampler's files share.
#ifndef QUERN_OPS_AUDIO_RESAMPLE_H
#define QUERN_OPS_AUDIO_RESAMPLE_H

#include "quern/resample.h"
#include "src/ops/audio/frame-fft.h"
#include "src/ops/common/scratch.h"
#include "src/ukernels/audio/f32_mix/mix.h"
#include "src/ukernels/audio/f32_polyphase/polyphase.h"

// Overlap-save, with an inverse FFT of another size: both blocks span the same time.
struct quern_resample_blocks {
  const struct quern_f32_rfft_config* kernels;
  struct quern_frame_fft forward;
  struct quern_frame_fft inverse;
  // A complex gain for each bin below the lower Nyquist frequency, padded like a window.
  size_t bins;
  float* gains;
};

// Times are counted in steps of the common rate, on which input i lies at i·up and output j at
// j·down. QUERN_MAX_BUFFER_SIZE and QUERN_MAX_RESAMPLE_TERM keep them within 64 bits.
struct quern_resample {
  uint64_t up;
  uint64_t down;

  enum quern_type sample_type;
  size_t channels;
  size_t output_channels;
  // The bytes of one sample of every channel.
  size_t frame_size;
  float scale;
  const struct quern_f32_mix_config* mixer;

  // Each `group` outputs are made from one window of `taps` samples, which ends `reach` after the
  // first of them.
  size_t group;
  size_t taps;
  uint64_t reach;
  // The pattern repeats after `period` outputs, `period_samples` further along the input.
  size_t period;
  size_t period_samples;
  // The bank serves groups of one, and the blocks larger ones. Equal rates need neither.
  const struct quern_f32_polyphase_config* polyphase;
  struct quern_polyphase_bank bank;
  struct quern_resample_blocks blocks;
};

// Fills in an operator from `group` on. It must be released even after a failure.
enum quern_status quern_design_resample_filter(struct quern_resample* op,
                                               const struct quern_resample_options* options);
void quern_release_resample_filter(struct quern_resample* op);

// Samples count as f32 whatever their type, so that times stay within 64 bits.
static inline bool resample_length_fits(const struct quern_resample* op, size_t length) {
  return size_fits(length, op->channels * sizeof(float));
}

static inline bool resample_outputs_fit(const struct quern_resample* op, uint64_t count) {
  return count <= QUERN_MAX_BUFFER_SIZE &&
         size_fits((size_t)count, op->output_channels * sizeof(float));
}

// The outputs that lie before `time`, with `lead` to spare.
static inline uint64_t resample_outputs_before(const struct quern_resample* op, uint64_t time,
                                               uint64_t lead) {
  return time > lead ? (time - lead - 1) / op->down + 1 : 0;
}

// The outputs whose windows end within the first `samples`.
static inline uint64_t resample_ready_outputs(const struct quern_resample* op, uint64_t samples) {
  const uint64_t count = resample_outputs_before(op, samples * op->up, op->reach);
  return (count + op->group - 1) / op->group * op->group;
}

// One past the last sample in an output's window.
static inline uint64_t resample_window_end(const struct quern_resample* op, uint64_t output) {
  return ((output - output % op->group) * op->down + op->reach) / op->up + 1;
}

// Gives `count` f32 samples of what an output channel is made from.
void quern_read_resample_channel(const struct quern_resample* op, size_t channel, size_t count,
                                 const void* input, float* samples);

struct quern_resample_scratch {
  float* results;
  float* spectrum;
  float* fft;
};

struct quern_resample_scratch quern_carve_resample_scratch(const struct quern_resample* op,
                                                           struct quern_scratch* memory);

// Gives one channel of `count` outputs, from number `first` on, which starts a group. `window` is
// the first one's.
void quern_resample_outputs(const struct quern_resample* op, size_t first, size_t count,
                            const float* window, float* output,
                            const struct quern_resample_scratch* scratch);

#endif
