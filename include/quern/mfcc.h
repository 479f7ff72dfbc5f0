/* Mel-frequency cepstral coefficients, as librosa and Kaldi compute them.
 *
 * Each frame's log-mel features go through these steps: the clamp, the orthonormal DCT-II, the
 * lifter, and the energy. The error of a coefficient is that of its frame's features, summed by the
 * DCT, and 2e-6 of the frame's largest coefficient before the lifter. Both are times its lifter.
 *
 * Framing, streams, batches, aliasing and NaN samples are as in <quern/stft.h>. An infinite
 * feature, as silence gives without a log_floor, spoils its frame too. */
#ifndef QUERN_MFCC_H
#define QUERN_MFCC_H

#include <math.h>

#include "quern/log-mel.h"

QUERN_BEGIN_DECLARATIONS

/* What takes the place of coefficient 0. An energy is the natural logarithm of the sum of a frame's
 * squares, which is first raised to energy_floor and to 2^−23. */
enum quern_mfcc_energy {
  quern_mfcc_energy_none = 0,
  /* After the mean is removed, and before the pre-emphasis: Kaldi's raw_energy. */
  quern_mfcc_energy_raw = 1,
  /* After the window. */
  quern_mfcc_energy_windowed = 2
};

struct quern_mfcc_options {
  size_t struct_size;
  /* The features, and the layout of the result. They are read only by create. No default. */
  const struct quern_log_mel_options* log_mel;
  /* 1 to mel_count, or create gives quern_status_invalid_channels. Default 20. */
  size_t coefficient_count;
  /* Each clip's features first go through quern_clamp_log_mel() with this range: librosa's top_db.
   * Default INFINITY, for no clamp. A clamp needs the whole clip, so with it an energy, or creating
   * a stream, gives quern_status_invalid_parameter. */
  float clamp_range;
  /* Unless it is 0, the default, coefficient i is multiplied by 1 + lifter/2·sin(π·i/lifter).
   * Finite, and not negative. */
  float lifter;
  /* Default: none, and 0. The floor is finite, and not negative. */
  enum quern_mfcc_energy energy;
  float energy_floor;
  /* The lifter takes i + 1 for i, as in librosa. Default false. */
  bool lifter_counts_from_one;
  /* Coefficient 0 comes last, and is multiplied by √2 unless it is an energy: Kaldi's htk_compat.
   * Default false. */
  bool htk_order;
};

static inline struct quern_mfcc_options quern_default_mfcc_options(void) {
  struct quern_mfcc_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  options.coefficient_count = 20;
  options.clamp_range = INFINITY;
  return options;
}

/* librosa.power_to_db of its mel spectrogram, before the clamp. */
static inline struct quern_log_mel_options quern_librosa_decibel_log_mel_options(
    size_t sample_rate) {
  struct quern_log_mel_options options = quern_librosa_log_mel_options(sample_rate);
  options.logarithm = quern_logarithm_decibels;
  options.log_floor = 1e-10f;
  return options;
}

/* librosa.feature.mfcc at its defaults, as [20][frame], from
 * quern_librosa_decibel_log_mel_options(): within 2e-3. */
static inline struct quern_mfcc_options quern_librosa_mfcc_options(
    const struct quern_log_mel_options* log_mel) {
  struct quern_mfcc_options options = quern_default_mfcc_options();
  options.log_mel = log_mel;
  options.clamp_range = 80;
  options.lifter_counts_from_one = true;
  return options;
}

/* Kaldi's MFCCs with no dither, as [frame][13], from quern_kaldi_fbank_log_mel_options(), where
 * Kaldi has 23 filters: within 5e-3 of kaldi-native-fbank on speech. */
static inline struct quern_mfcc_options quern_kaldi_mfcc_options(
    const struct quern_log_mel_options* log_mel) {
  struct quern_mfcc_options options = quern_default_mfcc_options();
  options.log_mel = log_mel;
  options.coefficient_count = 13;
  options.lifter = 22;
  options.energy = quern_mfcc_energy_raw;
  return options;
}

struct quern_mfcc;
struct quern_mfcc_stream;

QUERN_API enum quern_status quern_create_mfcc(const struct quern_mfcc_options* options,
                                              struct quern_mfcc** op);
QUERN_API enum quern_status quern_get_mfcc_output_frames(const struct quern_mfcc* op, size_t length,
                                                         size_t* frame_count);
/* With a clamp, it holds one clip's log-mel features, and so grows with the length. */
QUERN_API enum quern_status quern_get_mfcc_workspace_size(const struct quern_mfcc* op,
                                                          size_t length, size_t thread_count,
                                                          size_t* workspace_size);
QUERN_API enum quern_status quern_run_mfcc(const struct quern_mfcc* op, size_t length,
                                           const void* input, float* output, void* workspace,
                                           size_t workspace_size,
                                           const struct quern_threads* threads);
QUERN_API enum quern_status quern_run_mfcc_batch(const struct quern_mfcc* op, size_t batch,
                                                 size_t length, const void* input,
                                                 size_t input_stride, float* output,
                                                 size_t output_stride, void* workspace,
                                                 size_t workspace_size,
                                                 const struct quern_threads* threads);
QUERN_API void quern_delete_mfcc(struct quern_mfcc* op);

/* Capacities and output counts are in frames. */
QUERN_API enum quern_status quern_create_mfcc_stream(const struct quern_mfcc* op,
                                                     struct quern_mfcc_stream** stream);
QUERN_API enum quern_status quern_get_mfcc_stream_push_count(const struct quern_mfcc_stream* stream,
                                                             size_t input_count,
                                                             size_t* output_count);
QUERN_API enum quern_status quern_get_mfcc_stream_flush_count(
    const struct quern_mfcc_stream* stream, size_t* output_count);
QUERN_API enum quern_status quern_push_mfcc_stream(struct quern_mfcc_stream* stream,
                                                   size_t input_count, const void* input,
                                                   size_t output_capacity, float* output,
                                                   size_t* output_count);
QUERN_API enum quern_status quern_flush_mfcc_stream(struct quern_mfcc_stream* stream,
                                                    size_t output_capacity, float* output,
                                                    size_t* output_count);
/* The samples beyond clip_length, as in quern_get_stft_stream_dropped_count(). */
QUERN_API enum quern_status quern_get_mfcc_stream_dropped_count(
    const struct quern_mfcc_stream* stream, uint64_t* sample_count);
QUERN_API enum quern_status quern_reset_mfcc_stream(struct quern_mfcc_stream* stream);
QUERN_API void quern_delete_mfcc_stream(struct quern_mfcc_stream* stream);

QUERN_END_DECLARATIONS

#endif
