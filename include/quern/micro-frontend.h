/* TensorFlow Lite Micro's integer microfrontend, bit for bit (tflite-micro at 90b983c2b): mono
 * int16 samples in, `channels` uint16 features a frame out, as [frame][channel].
 *
 * A frame goes through a Hann window, a 16-bit FFT, a mel filterbank, a square root, noise
 * subtraction, optional gain control (PCAN) and the logarithm of <quern/vlog.h>. With W and H the
 * window and the hop in whole samples, rounded down, frame t covers samples t·H to t·H + W − 1.
 * Nothing is padded: fewer than W samples give no frame. Each channel's noise level carries from
 * one frame to the next, and starts at 0.
 *
 * Upstream builds its tables with the C library's float functions, so its last bits vary by
 * platform. The tables of the three named configurations are pinned to those of x86-64 with glibc
 * 2.36, everywhere. Other tables use this platform's cosf, log1pf and powf, as upstream would. */
#ifndef QUERN_MICRO_FRONTEND_H
#define QUERN_MICRO_FRONTEND_H

#include <stdbool.h>
#include <string.h>

#include "quern/threads.h"

#define QUERN_MAX_MICRO_FRONTEND_WINDOW 8192
#define QUERN_MAX_MICRO_FRONTEND_CHANNELS 1024

QUERN_BEGIN_DECLARATIONS

/* Below, cb is log2 of the FFT size less 6, the FFT size being the least power of two from W. */
struct quern_micro_frontend_options {
  size_t struct_size;
  /* In Hz, up to 2^24. */
  size_t sample_rate;
  /* W is 3 to QUERN_MAX_MICRO_FRONTEND_WINDOW, and H is 1 to W. */
  size_t window_ms;
  size_t hop_ms;
  /* 1 to QUERN_MAX_MICRO_FRONTEND_CHANNELS. */
  size_t channels;
  /* The band's edges in Hz. The Nyquist bin must lie above the band. */
  float min_frequency;
  float max_frequency;
  /* The noise level's extra fraction bits: 0 to 31. */
  uint32_t smoothing_bits;
  /* How fast the noise level follows in even and odd channels, and the share of the signal that
   * always survives its subtraction: 0 to 1. */
  float even_smoothing;
  float odd_smoothing;
  float min_signal_remaining;
  /* The gain is 2^gain_bits·(noise + offset)^−strength. The strength and the offset are finite and
   * not negative, gain_bits is cb + 12 to 31, and smoothing_bits − cb is 0 to 31. */
  bool pcan;
  float pcan_strength;
  float pcan_offset;
  uint32_t pcan_gain_bits;
  /* The logarithm is scaled by 2^log_scale_shift, which is 0 to 10. Without it, features saturate
   * at 65535. */
  bool log;
  uint32_t log_scale_shift;
};

/* Upstream's defaults, at 16 kHz. */
static inline struct quern_micro_frontend_options quern_default_micro_frontend_options(void) {
  struct quern_micro_frontend_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  options.sample_rate = 16000;
  options.window_ms = 25;
  options.hop_ms = 10;
  options.channels = 32;
  options.min_frequency = 125.0f;
  options.max_frequency = 7500.0f;
  options.smoothing_bits = 10;
  options.even_smoothing = 0.025f;
  options.odd_smoothing = 0.06f;
  options.min_signal_remaining = 0.05f;
  options.pcan_strength = 0.95f;
  options.pcan_offset = 80.0f;
  options.pcan_gain_bits = 21;
  options.log = true;
  options.log_scale_shift = 6;
  return options;
}

/* microWakeWord, as pymicro-features computes it. That package gives each feature over 25.6. */
static inline struct quern_micro_frontend_options quern_microwakeword_micro_frontend_options(void) {
  struct quern_micro_frontend_options options = quern_default_micro_frontend_options();
  options.window_ms = 30;
  options.channels = 40;
  options.pcan = true;
  return options;
}

/* TFLM's micro_speech example, from when it used the microfrontend. */
static inline struct quern_micro_frontend_options quern_micro_speech_micro_frontend_options(void) {
  struct quern_micro_frontend_options options = quern_microwakeword_micro_frontend_options();
  options.hop_ms = 20;
  return options;
}

struct quern_micro_frontend;

QUERN_API enum quern_status quern_create_micro_frontend(
    const struct quern_micro_frontend_options* options, struct quern_micro_frontend** op);

QUERN_API enum quern_status quern_get_micro_frontend_output_frames(
    const struct quern_micro_frontend* op, size_t length, size_t* frame_count);

QUERN_API enum quern_status quern_get_micro_frontend_workspace_size(
    const struct quern_micro_frontend* op, size_t batch, size_t length, size_t thread_count,
    size_t* workspace_size);

/* From [batch][length] to [batch][frames][channels]. Each clip starts afresh and runs on one
 * thread. The input, the output and the workspace must not overlap. */
QUERN_API enum quern_status quern_run_micro_frontend(const struct quern_micro_frontend* op,
                                                     size_t batch, size_t length,
                                                     const int16_t* input, uint16_t* output,
                                                     void* workspace, size_t workspace_size,
                                                     const struct quern_threads* threads);

QUERN_API void quern_delete_micro_frontend(struct quern_micro_frontend* op);

/* One signal of any length, in fixed memory. It gives the bits of one call, however its input is
 * cut. The operator must outlive its streams, and a stream serves one thread at a time. Capacities
 * and output counts are in frames. */
struct quern_micro_frontend_stream;

QUERN_API enum quern_status quern_create_micro_frontend_stream(
    const struct quern_micro_frontend* op, struct quern_micro_frontend_stream** stream);

/* What a push of input_count samples would give now. It is at most ceil(input_count/H). */
QUERN_API enum quern_status quern_get_micro_frontend_stream_push_count(
    const struct quern_micro_frontend_stream* stream, size_t input_count, size_t* output_count);

/* What a flush would give now, which is 0. */
QUERN_API enum quern_status quern_get_micro_frontend_stream_flush_count(
    const struct quern_micro_frontend_stream* stream, size_t* output_count);

/* Takes all of the input, and gives each frame that it completes. With too little capacity, it
 * gives quern_status_output_too_small and takes nothing. */
QUERN_API enum quern_status quern_push_micro_frontend_stream(
    struct quern_micro_frontend_stream* stream, size_t input_count, const int16_t* input,
    size_t output_capacity, uint16_t* output, size_t* output_count);

/* Ends the signal. Nothing is padded, so it gives no frame and the output may be NULL. Until a
 * reset, the stream gives quern_status_stream_ended. */
QUERN_API enum quern_status quern_flush_micro_frontend_stream(
    struct quern_micro_frontend_stream* stream, size_t output_capacity, uint16_t* output,
    size_t* output_count);

/* Drops the samples held and zeroes the noise levels. */
QUERN_API enum quern_status quern_reset_micro_frontend_stream(
    struct quern_micro_frontend_stream* stream);

QUERN_API void quern_delete_micro_frontend_stream(struct quern_micro_frontend_stream* stream);

QUERN_END_DECLARATIONS

#endif
