/* Mel spectrograms and their logarithms, from the samples of one channel, with presets for the
 * front ends of Whisper, Kaldi and librosa.
 *
 * Each frame goes through these steps: remove its mean, pre-emphasis, window, FFT, power or
 * magnitude, triangular filters, add log_offset, raise to log_floor, logarithm. No spectrogram is
 * kept. Framing, streams, batches, aliasing and NaN samples are as in <quern/stft.h>. */
#ifndef QUERN_LOG_MEL_H
#define QUERN_LOG_MEL_H

#include <stdbool.h>

#include "quern/stft.h"

#define QUERN_MAX_MEL_COUNT 4096

QUERN_BEGIN_DECLARATIONS

enum quern_mel_scale {
  /* Linear below 1 kHz and logarithmic above. The triangles are straight in Hz. */
  quern_mel_scale_slaney = 0,
  /* 1127·ln(1 + f/700). The triangles are straight in Hz. */
  quern_mel_scale_htk = 1,
  /* The same scale, with triangles that are straight in mel. */
  quern_mel_scale_kaldi = 2
};

enum quern_mel_norm {
  /* Each triangle has an area of 1 in Hz: norm="slaney" in librosa. */
  quern_mel_norm_area = 0,
  /* Each has a peak of 1. */
  quern_mel_norm_peak = 1
};

enum quern_logarithm {
  quern_logarithm_none = 0,
  quern_logarithm_natural = 1,
  quern_logarithm_base10 = 2,
  /* 10·log10 of a power, and 20·log10 of a magnitude. */
  quern_logarithm_decibels = 3
};

enum quern_mel_layout { quern_mel_layout_mel_by_frame = 0, quern_mel_layout_frame_by_mel = 1 };

struct quern_log_mel_options {
  size_t struct_size;
  /* These are as in quern_stft_options, but the spectrum is the power (default) or the magnitude.
   */
  size_t fft_size;
  size_t window_length;
  size_t hop;
  size_t clip_length;
  const float* custom_window;
  enum quern_window window;
  enum quern_framing framing;
  enum quern_pad_mode pad_mode;
  enum quern_spectrum spectrum;
  enum quern_type sample_type;
  float i16_scale;

  /* 1 to QUERN_MAX_MEL_COUNT. Default 128. A filter too narrow to hold a bin has an energy of 0. */
  size_t mel_count;
  /* In Hz. Default 22050. */
  size_t sample_rate;
  /* The outer edges of the filters, in Hz. A max_frequency of 0 or less counts down from half the
   * sample rate. Both default to 0. */
  float min_frequency;
  float max_frequency;
  /* Default: Slaney's, by area. */
  enum quern_mel_scale mel_scale;
  enum quern_mel_norm mel_norm;
  /* Default: false. */
  bool remove_mean;
  /* y[n] = x[n] − preemphasis·x[n − 1] within a frame, with x[−1] = x[0]. 0 (default) to 1. */
  float preemphasis;
  /* Default: natural, 0 and 1e-10. The numbers are finite, and not negative. */
  enum quern_logarithm logarithm;
  float log_offset;
  float log_floor;
  /* Default: [mel][frame]. Either is dense, so a stream's rows are as long as its output count. */
  enum quern_mel_layout layout;

  /* These three default to false. The first is as in quern_stft_options. */
  bool symmetric_window;
  /* Leaves log_floor out if there is no logarithm, as Kaldi does. */
  bool floor_only_for_logarithm;
  /* Takes a finite max_frequency above half the sample rate, as librosa and transformers do. The
   * filters keep their places, and those beyond the last bin have an energy of 0. */
  bool filters_may_pass_nyquist;
  /* As in quern_stft_options. Default false. */
  bool reflect_short_clips;
};

static inline struct quern_log_mel_options quern_default_log_mel_options(void) {
  struct quern_log_mel_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  options.fft_size = 2048;
  options.hop = 512;
  options.spectrum = quern_spectrum_power;
  options.sample_type = quern_type_f32;
  options.i16_scale = 1.0f / 32768;
  options.mel_count = 128;
  options.sample_rate = 22050;
  options.logarithm = quern_logarithm_natural;
  options.log_floor = 1e-10f;
  return options;
}

/* librosa.feature.melspectrogram at its defaults, which take no logarithm: within 1e-5 of the peak.
 * librosa's default rate is 22050. For power_to_db, set quern_logarithm_decibels and a log_floor of
 * 1e-10, and end with quern_clamp_log_mel(). */
static inline struct quern_log_mel_options quern_librosa_log_mel_options(size_t sample_rate) {
  struct quern_log_mel_options options = quern_default_log_mel_options();
  options.sample_rate = sample_rate;
  options.logarithm = quern_logarithm_none;
  options.log_floor = 0;
  options.filters_may_pass_nyquist = true;
  options.reflect_short_clips = true;
  return options;
}

/* Whisper's features of 16 kHz audio, as [mel_count][3000], where mel_count is 80 or 128. The model
 * needs quern_clamp_whisper_log_mel() after the run or the stream; the result is then within 1e-4
 * of transformers'.
 *
 * It keeps 30 s and drops the rest, in a stream too. Set clip_length to 0 to take the clip as it
 * is, which needs 201 samples. */
static inline struct quern_log_mel_options quern_whisper_log_mel_options(size_t mel_count) {
  struct quern_log_mel_options options = quern_default_log_mel_options();
  options.fft_size = 400;
  options.hop = 160;
  options.clip_length = 480000;
  options.framing = quern_framing_whisper;
  options.pad_mode = quern_pad_mode_reflect;
  options.mel_count = mel_count;
  options.sample_rate = 16000;
  options.logarithm = quern_logarithm_base10;
  return options;
}

/* transformers' WhisperFeatureExtractor at another sampling_rate: the clip is still 30 s, and the
 * filters still end at 8 kHz. It spaces the bins of an odd rate as for the even rate below. */
static inline struct quern_log_mel_options quern_whisper_log_mel_options_for_rate(
    size_t sample_rate, size_t mel_count) {
  struct quern_log_mel_options options = quern_whisper_log_mel_options(mel_count);
  options.sample_rate = sample_rate / 2 * 2;
  options.clip_length = sample_rate <= SIZE_MAX / 30 ? 30 * sample_rate : SIZE_MAX;
  options.max_frequency = 8000;
  options.filters_may_pass_nyquist = true;
  return options;
}

/* Kaldi's fbank with no dither, as [frame][mel_count]: within 2e-3 of kaldi-native-fbank on speech.
 * Frames are 25 ms long and 10 ms apart. Samples of every type are taken as they are, so give the
 * range that the model was trained on. For snip_edges=false, set quern_framing_kaldi_keep_edges.
 *
 * Change any option that Kaldi has, and the result is still Kaldi's: every window is symmetric, and
 * the FFT's size follows window_length unless you set fft_size. */
static inline struct quern_log_mel_options quern_kaldi_fbank_log_mel_options(size_t sample_rate,
                                                                             size_t mel_count) {
  struct quern_log_mel_options options = quern_default_log_mel_options();
  options.window_length = sample_rate / 40;
  options.hop = sample_rate / 100;
  options.fft_size = 0;
  options.window = quern_window_povey;
  options.symmetric_window = true;
  options.framing = quern_framing_kaldi_snip_edges;
  options.pad_mode = quern_pad_mode_symmetric;
  options.i16_scale = 1;
  options.mel_count = mel_count;
  options.sample_rate = sample_rate;
  options.min_frequency = 20;
  options.mel_scale = quern_mel_scale_kaldi;
  options.mel_norm = quern_mel_norm_peak;
  options.remove_mean = true;
  options.preemphasis = 0.97f;
  options.log_floor = 1.0f / 8388608;
  options.floor_only_for_logarithm = true;
  options.layout = quern_mel_layout_frame_by_mel;
  return options;
}

/* The same features, with fft_size filled in for 25 ms and a floor that always applies. They stay
 * as they are when you change window_length or the logarithm. */
static inline struct quern_log_mel_options quern_kaldi_log_mel_options(size_t sample_rate,
                                                                       size_t mel_count) {
  struct quern_log_mel_options options = quern_kaldi_fbank_log_mel_options(sample_rate, mel_count);
  options.fft_size = 2;
  while (options.fft_size < options.window_length) {
    options.fft_size *= 2;
  }
  options.floor_only_for_logarithm = false;
  return options;
}

struct quern_log_mel;
struct quern_log_mel_stream;

QUERN_API enum quern_status quern_create_log_mel(const struct quern_log_mel_options* options,
                                                 struct quern_log_mel** op);
QUERN_API enum quern_status quern_get_log_mel_output_frames(const struct quern_log_mel* op,
                                                            size_t length, size_t* frame_count);
QUERN_API enum quern_status quern_get_log_mel_workspace_size(const struct quern_log_mel* op,
                                                             size_t length, size_t thread_count,
                                                             size_t* workspace_size);
QUERN_API enum quern_status quern_run_log_mel(const struct quern_log_mel* op, size_t length,
                                              const void* input, float* output, void* workspace,
                                              size_t workspace_size,
                                              const struct quern_threads* threads);
/* As quern_run_stft_batch(). */
QUERN_API enum quern_status quern_run_log_mel_batch(const struct quern_log_mel* op, size_t batch,
                                                    size_t length, const void* input,
                                                    size_t input_stride, float* output,
                                                    size_t output_stride, void* workspace,
                                                    size_t workspace_size,
                                                    const struct quern_threads* threads);
QUERN_API void quern_delete_log_mel(struct quern_log_mel* op);

/* Capacities and output counts are in frames. */
QUERN_API enum quern_status quern_create_log_mel_stream(const struct quern_log_mel* op,
                                                        struct quern_log_mel_stream** stream);
QUERN_API enum quern_status quern_get_log_mel_stream_push_count(
    const struct quern_log_mel_stream* stream, size_t input_count, size_t* output_count);
QUERN_API enum quern_status quern_get_log_mel_stream_flush_count(
    const struct quern_log_mel_stream* stream, size_t* output_count);
QUERN_API enum quern_status quern_push_log_mel_stream(struct quern_log_mel_stream* stream,
                                                      size_t input_count, const void* input,
                                                      size_t output_capacity, float* output,
                                                      size_t* output_count);
QUERN_API enum quern_status quern_flush_log_mel_stream(struct quern_log_mel_stream* stream,
                                                       size_t output_capacity, float* output,
                                                       size_t* output_count);
/* The samples beyond clip_length, as in quern_get_stft_stream_dropped_count(). */
QUERN_API enum quern_status quern_get_log_mel_stream_dropped_count(
    const struct quern_log_mel_stream* stream, uint64_t* sample_count);
QUERN_API enum quern_status quern_reset_log_mel_stream(struct quern_log_mel_stream* stream);
QUERN_API void quern_delete_log_mel_stream(struct quern_log_mel_stream* stream);

/* Raises each of a whole clip's `count` features to at least `range` below the largest, as top_db
 * does in librosa.power_to_db. The output may be the input.
 *
 * NaN stays NaN, and only finite features count as the largest, so a spoilt frame spoils no other.
 * In NumPy and PyTorch, one NaN makes the whole clip NaN. */
QUERN_API enum quern_status quern_clamp_log_mel(size_t count, const float* input, float range,
                                                float* output);

/* Whisper's last step: that clamp with a range of 8, and then (x + 4)/4. */
QUERN_API enum quern_status quern_clamp_whisper_log_mel(size_t count, const float* input,
                                                        float* output);

QUERN_END_DECLARATIONS

#endif
