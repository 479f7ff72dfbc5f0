/* A resampler for rational ratios, equal to SciPy's resample_poly at its defaults.
 *
 * With up/down = output_rate/input_rate in lowest terms, and H = zero_crossings·max(up, down):
 *
 *   output[j] = up · sum over i of input[i]·h[j·down − i·up],   j < ceil(length·up/down)
 *
 * h spans −H to H. It is a sinc cut off at the lower rate's Nyquist frequency, under a Kaiser
 * window, and scaled to sum to 1. Output j lies at the time of input j·down/up, so nothing is
 * shifted, and the signal is zero beyond its ends. Equal rates copy the samples.
 *
 * An output is made from the T = max(floor(2H/up) + 1, 16) samples that end with sample
 * floor((j·down + H)/up), so a NaN or an infinite sample spoils only the outputs made from it. Its
 * error is at most about T·2^−24 of the sum of the terms' magnitudes. A stream gives the same bits
 * as one call, however its input is cut.
 *
 * Lengths, counts and capacities are in samples of one channel. Outputs are f32. */
#ifndef QUERN_RESAMPLE_H
#define QUERN_RESAMPLE_H

#include <stdbool.h>
#include <string.h>

#include "quern/threads.h"

/* The most that up and down may be, and the most that one may be times the other. */
#define QUERN_MAX_RESAMPLE_TERM 524288
#define QUERN_MAX_RESAMPLE_RATIO 4096
#define QUERN_MAX_RESAMPLE_CHANNELS 1024

QUERN_BEGIN_DECLARATIONS

enum quern_resample_quality {
  /* The filter that zero_crossings and kaiser_beta describe. SciPy's lets much through: from 48 to
   * 16 kHz, a tone of 8.5 kHz comes back at 7.5 kHz, only 14 dB down. */
  quern_resample_quality_default = 0,
  /* Flat within 0.1 dB to 91% of the lower Nyquist frequency, and 120 dB down from that frequency
   * on. H is 80·max(up, down), the window's beta is 13, and the sinc is cut off at 94.8% of that
   * frequency. zero_crossings and kaiser_beta must keep their defaults.
   *
   * The usual ratios go through the FFT, so a stream gives its outputs in blocks. An output is
   * within 4e-6 of the largest magnitude among the samples that lie within twice the delay of it,
   * and a NaN or an infinity may spoil the outputs that far from it. */
  quern_resample_quality_high = 1
};

struct quern_resample_options {
  size_t struct_size;
  /* Only their ratio matters. They have no default. */
  size_t input_rate;
  size_t output_rate;
  /* Of the sinc, on each side: 1 to 64, and 10 by default. More give a sharper cut. */
  size_t zero_crossings;
  /* 0 to 50, and 5 by default. More gives a deeper stop band and a wider transition. */
  double kaiser_beta;
  enum quern_resample_quality quality;
  /* i16, or f32, the default. */
  enum quern_type sample_type;
  /* Multiplies i16 samples, and no others. Default 1/32768. */
  float i16_scale;
  /* Whether the output is one channel, the mean of the input's. Otherwise it has as many as the
   * input, interleaved. Default false. */
  bool mix_down;
  /* Of the input, interleaved: 1, the default, to QUERN_MAX_RESAMPLE_CHANNELS. */
  size_t channels;
};

static inline struct quern_resample_options quern_default_resample_options(void) {
  struct quern_resample_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  options.zero_crossings = 10;
  options.kaiser_beta = 5.0;
  options.sample_type = quern_type_f32;
  options.i16_scale = 1.0f / 32768;
  options.channels = 1;
  return options;
}

static inline struct quern_resample_options quern_high_quality_resample_options(
    size_t input_rate, size_t output_rate) {
  struct quern_resample_options options = quern_default_resample_options();
  options.input_rate = input_rate;
  options.output_rate = output_rate;
  options.quality = quern_resample_quality_high;
  return options;
}

struct quern_resample;

/* Designs the filter, in time and memory proportional to H. */
QUERN_API enum quern_status quern_create_resample(const struct quern_resample_options* options,
                                                  struct quern_resample** op);

QUERN_API enum quern_status quern_get_resample_output_length(const struct quern_resample* op,
                                                             size_t length, size_t* output_length);

/* The most outputs that a stream holds back. At the default quality it is ceil(H/down). */
QUERN_API enum quern_status quern_get_resample_delay(const struct quern_resample* op,
                                                     size_t* delay);

QUERN_API enum quern_status quern_get_resample_workspace_size(const struct quern_resample* op,
                                                              size_t batch, size_t length,
                                                              size_t thread_count,
                                                              size_t* workspace_size);

/* From [batch][length][channels] to [batch][output_length][channels], or one channel if they are
 * mixed down. Either may be empty. The input, the output and the workspace must not overlap. An
 * operator for i16 gives quern_status_invalid_type. */
QUERN_API enum quern_status quern_run_resample(const struct quern_resample* op, size_t batch,
                                               size_t length, const float* input, float* output,
                                               void* workspace, size_t workspace_size,
                                               const struct quern_threads* threads);

/* The same, for samples of the options' type. */
QUERN_API enum quern_status quern_run_typed_resample(const struct quern_resample* op, size_t batch,
                                                     size_t length, const void* input,
                                                     float* output, void* workspace,
                                                     size_t workspace_size,
                                                     const struct quern_threads* threads);

QUERN_API void quern_delete_resample(struct quern_resample* op);

/* One signal of any length, in fixed memory. The operator must outlive its streams, and a stream
 * serves one thread at a time. */
struct quern_resample_stream;

QUERN_API enum quern_status quern_create_resample_stream(const struct quern_resample* op,
                                                         struct quern_resample_stream** stream);

/* What a push of input_count samples would give now. It is at most the output length of
 * input_count samples, plus the delay at high quality. */
QUERN_API enum quern_status quern_get_resample_stream_push_count(
    const struct quern_resample_stream* stream, size_t input_count, size_t* output_count);

/* What a flush would give now. It is at most the delay. */
QUERN_API enum quern_status quern_get_resample_stream_flush_count(
    const struct quern_resample_stream* stream, size_t* output_count);

/* Takes all of the input, and gives each output whose last sample has arrived. With too little
 * capacity, it gives quern_status_output_too_small and takes nothing. An operator for i16 gives
 * quern_status_invalid_type. */
QUERN_API enum quern_status quern_push_resample_stream(struct quern_resample_stream* stream,
                                                       size_t input_count, const float* input,
                                                       size_t output_capacity, float* output,
                                                       size_t* output_count);

/* The same, for samples of the options' type. */
QUERN_API enum quern_status quern_push_typed_resample_stream(struct quern_resample_stream* stream,
                                                             size_t input_count, const void* input,
                                                             size_t output_capacity, float* output,
                                                             size_t* output_count);

/* Ends the signal and gives the rest. Until a reset, the stream gives quern_status_stream_ended. */
QUERN_API enum quern_status quern_flush_resample_stream(struct quern_resample_stream* stream,
                                                        size_t output_capacity, float* output,
                                                        size_t* output_count);

/* Starts a new signal. */
QUERN_API enum quern_status quern_reset_resample_stream(struct quern_resample_stream* stream);

QUERN_API void quern_delete_resample_stream(struct quern_resample_stream* stream);

QUERN_END_DECLARATIONS

#endif
