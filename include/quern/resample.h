/* A polyphase resampler for rational ratios, equal to SciPy's resample_poly at its defaults.
 *
 * With up/down = output_rate/input_rate in lowest terms, and H = zero_crossings·max(up, down):
 *
 *   output[j] = up · sum over i of input[i]·h[j·down − i·up],   j < ceil(length·up/down)
 *
 * h spans −H to H. It is a sinc cut off at the lower rate's Nyquist frequency, under a Kaiser
 * window, and scaled to sum to 1. Output j lies at the time of input j·down/up, so nothing is
 * delayed, and the signal is zero beyond its ends. Equal rates copy the samples.
 *
 * Samples are mono f32. An output is made from the T = max(floor(2H/up) + 1, 16) samples that end
 * with sample floor((j·down + H)/up), so a NaN or an infinite sample spoils only the outputs made
 * from it. Its error is at most about T·2^−24 of the sum of the terms' magnitudes. A stream gives
 * the same bits as one call, however its input is cut. */
#ifndef QUERN_RESAMPLE_H
#define QUERN_RESAMPLE_H

#include <string.h>

#include "quern/threads.h"

/* The most that up and down may be, and the most that one may be times the other. */
#define QUERN_MAX_RESAMPLE_TERM 524288
#define QUERN_MAX_RESAMPLE_RATIO 4096

QUERN_BEGIN_DECLARATIONS

struct quern_resample_options {
  size_t struct_size;
  /* Only their ratio matters. They have no default. */
  size_t input_rate;
  size_t output_rate;
  /* Of the sinc, on each side: 1 to 64, and 10 by default. More give a sharper cut. */
  size_t zero_crossings;
  /* 0 to 50, and 5 by default. More gives a deeper stop band and a wider transition. */
  double kaiser_beta;
};

static inline struct quern_resample_options quern_default_resample_options(void) {
  struct quern_resample_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  options.zero_crossings = 10;
  options.kaiser_beta = 5.0;
  return options;
}

struct quern_resample;

/* Designs the filter, in time and memory proportional to H. */
QUERN_API enum quern_status quern_create_resample(const struct quern_resample_options* options,
                                                  struct quern_resample** op);

QUERN_API enum quern_status quern_get_resample_output_length(const struct quern_resample* op,
                                                             size_t length, size_t* output_length);

QUERN_API enum quern_status quern_get_resample_workspace_size(const struct quern_resample* op,
                                                              size_t batch, size_t length,
                                                              size_t thread_count,
                                                              size_t* workspace_size);

/* From [batch][length] to [batch][output_length]. Either may be empty. The input, the output and
 * the workspace must not overlap. */
QUERN_API enum quern_status quern_run_resample(const struct quern_resample* op, size_t batch,
                                               size_t length, const float* input, float* output,
                                               void* workspace, size_t workspace_size,
                                               const struct quern_threads* threads);

QUERN_API void quern_delete_resample(struct quern_resample* op);

/* One signal of any length, in fixed memory. The operator must outlive its streams, and a stream
 * serves one thread at a time. */
struct quern_resample_stream;

QUERN_API enum quern_status quern_create_resample_stream(const struct quern_resample* op,
                                                         struct quern_resample_stream** stream);

/* What a push of input_count samples would give now. It is at most the output length of
 * input_count samples. */
QUERN_API enum quern_status quern_get_resample_stream_push_count(
    const struct quern_resample_stream* stream, size_t input_count, size_t* output_count);

/* What a flush would give now. It is at most ceil(H/down). */
QUERN_API enum quern_status quern_get_resample_stream_flush_count(
    const struct quern_resample_stream* stream, size_t* output_count);

/* Takes all of the input, and gives each output whose last sample has arrived. With too little
 * capacity, it gives quern_status_output_too_small and takes nothing. */
QUERN_API enum quern_status quern_push_resample_stream(struct quern_resample_stream* stream,
                                                       size_t input_count, const float* input,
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
