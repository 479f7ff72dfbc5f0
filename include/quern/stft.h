/* The short-time Fourier transform of one channel, and its inverse. The defaults are librosa's, and
 * results are within 1e-5 of its peak, at any size.
 *
 * A spectrogram is [frame][bin], with fft_size/2 + 1 unscaled bins. A NaN or infinite sample spoils
 * only the frames that hold it. Inputs, outputs and workspaces must not overlap.
 *
 * A stream takes a clip in chunks of any size. Its pushes and its flush together give what one run
 * gives, within rounding. It allocates only when created, serves one thread at a time, and must not
 * outlive its operator. After a flush it gives quern_status_stream_ended until it is reset. A call
 * that fails leaves it as it was. */
#ifndef QUERN_STFT_H
#define QUERN_STFT_H

#include <stdbool.h>

#include "quern/fft.h"

QUERN_BEGIN_DECLARATIONS

/* Where frame t lies in a clip of N samples. Quotients round down. A clip too short for one frame
 * gives none. In the first three, a frame is fft_size samples with the window in its middle. In
 * Kaldi's two, it is window_length samples, and zeros after them fill the FFT. */
enum quern_framing {
  /* From t·hop − fft_size/2, for 1 + N/hop frames: center=True in librosa and PyTorch. With an odd
   * fft_size, they are 1 + (N − 1)/hop. */
  quern_framing_centered = 0,
  /* From t·hop, for as many frames as fit: center=False. */
  quern_framing_uncentered = 1,
  /* As centered, without the last frame. */
  quern_framing_whisper = 2,
  /* From t·hop, for as many frames as fit. */
  quern_framing_kaldi_snip_edges = 3,
  /* From t·hop + hop/2 − window_length/2, for (N + hop/2)/hop frames. */
  quern_framing_kaldi_keep_edges = 4
};

/* What a frame holds beyond the clip `a b c`, named as in numpy.pad. */
enum quern_pad_mode {
  /* 0 0 | a b c | 0 0 */
  quern_pad_mode_constant = 0,
  /* c b | a b c | b a. As in PyTorch, the clip must be longer than the padding before it, or a call
   * gives quern_status_input_too_small. The option reflect_short_clips lifts that. */
  quern_pad_mode_reflect = 1,
  /* b a | a b c | c b, as often as needed. */
  quern_pad_mode_symmetric = 2,
  /* a a | a b c | c c */
  quern_pad_mode_edge = 3
};

/* A window of L samples is periodic, as in librosa and PyTorch: its period is P = L. With the
 * option symmetric_window it is as in Kaldi and NumPy, where P = L − 1. */
enum quern_window {
  /* 0.5 − 0.5·cos(2πn/P) */
  quern_window_hann = 0,
  /* 0.54 − 0.46·cos(2πn/P) */
  quern_window_hamming = 1,
  quern_window_rectangular = 2,
  /* Kaldi's: a Hann window to the power 0.85. It is always symmetric. */
  quern_window_povey = 3,
  /* The values at custom_window. */
  quern_window_custom = 4,
  /* 0.42 − 0.5·cos(2πn/P) + 0.08·cos(4πn/P) */
  quern_window_blackman = 5,
  /* sin(πn/P) */
  quern_window_sine = 6
};

enum quern_spectrum {
  /* (real, imaginary) pairs of floats. */
  quern_spectrum_complex = 0,
  /* The square root of the power, so it overflows from 1.8e19. */
  quern_spectrum_magnitude = 1,
  quern_spectrum_power = 2
};

struct quern_stft_options {
  size_t struct_size;
  /* As in <quern/fft.h>, or 0 for the least power of 2 that holds window_length. Default 2048. */
  size_t fft_size;
  /* At most fft_size. Default 0, which means fft_size. */
  size_t window_length;
  /* The samples from one frame to the next: 1 to QUERN_MAX_FFT_SIZE. Default 512. */
  size_t hop;
  /* Unless 0, the default, the clip is first cut or padded with zeros to this many samples. A
   * stream drops what comes after them, so leave it 0 for live audio. */
  size_t clip_length;
  /* window_length finite values, for quern_window_custom. */
  const float* custom_window;
  /* Default: Hann, centered, constant, complex. */
  enum quern_window window;
  enum quern_framing framing;
  enum quern_pad_mode pad_mode;
  enum quern_spectrum spectrum;
  /* i16, f16 or f32, the default. */
  enum quern_type sample_type;
  /* Multiplies i16 samples, and no others. Default 1/32768. */
  float i16_scale;
  /* See enum quern_window. Default false. */
  bool symmetric_window;
  /* Lets quern_pad_mode_reflect take a clip of any length but 0, and mirror it as often as needed,
   * as librosa and NumPy do. Default false. */
  bool reflect_short_clips;
};

static inline struct quern_stft_options quern_default_stft_options(void) {
  struct quern_stft_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  options.fft_size = 2048;
  options.hop = 512;
  options.sample_type = quern_type_f32;
  options.i16_scale = 1.0f / 32768;
  return options;
}

struct quern_stft;
struct quern_stft_stream;

QUERN_API enum quern_status quern_create_stft(const struct quern_stft_options* options,
                                              struct quern_stft** op);
QUERN_API enum quern_status quern_get_stft_output_frames(const struct quern_stft* op, size_t length,
                                                         size_t* frame_count);
QUERN_API enum quern_status quern_get_stft_workspace_size(const struct quern_stft* op,
                                                          size_t length, size_t thread_count,
                                                          size_t* workspace_size);
QUERN_API enum quern_status quern_run_stft(const struct quern_stft* op, size_t length,
                                           const void* input, float* output, void* workspace,
                                           size_t workspace_size,
                                           const struct quern_threads* threads);
/* `batch` clips of one length, which each give the bits of a run of their own. Strides are the
 * elements from one clip, or its result, to the next. Clips may overlap, but results that do give
 * quern_status_invalid_stride. The workspace is that of one clip. */
QUERN_API enum quern_status quern_run_stft_batch(const struct quern_stft* op, size_t batch,
                                                 size_t length, const void* input,
                                                 size_t input_stride, float* output,
                                                 size_t output_stride, void* workspace,
                                                 size_t workspace_size,
                                                 const struct quern_threads* threads);
QUERN_API void quern_delete_stft(struct quern_stft* op);

/* A push gives each frame as soon as its samples have come, and the flush gives those that reach
 * beyond the clip. Capacities and output counts are in frames. */
QUERN_API enum quern_status quern_create_stft_stream(const struct quern_stft* op,
                                                     struct quern_stft_stream** stream);
QUERN_API enum quern_status quern_get_stft_stream_push_count(const struct quern_stft_stream* stream,
                                                             size_t input_count,
                                                             size_t* output_count);
QUERN_API enum quern_status quern_get_stft_stream_flush_count(
    const struct quern_stft_stream* stream, size_t* output_count);
QUERN_API enum quern_status quern_push_stft_stream(struct quern_stft_stream* stream,
                                                   size_t input_count, const void* input,
                                                   size_t output_capacity, float* output,
                                                   size_t* output_count);
QUERN_API enum quern_status quern_flush_stft_stream(struct quern_stft_stream* stream,
                                                    size_t output_capacity, float* output,
                                                    size_t* output_count);
/* The samples since the last reset that came after clip_length, and so are in no frame. Their
 * pushes succeeded. It can be asked after the flush too. */
QUERN_API enum quern_status quern_get_stft_stream_dropped_count(
    const struct quern_stft_stream* stream, uint64_t* sample_count);
QUERN_API enum quern_status quern_reset_stft_stream(struct quern_stft_stream* stream);
QUERN_API void quern_delete_stft_stream(struct quern_stft_stream* stream);

/* The inverse: windowed frames are overlapped and added, then divided by the sum of the squared
 * windows wherever that is not zero. It takes the options of the forward transform, of which only
 * the sizes, the hop, the window and the framing matter, and always goes from complex bins to f32
 * samples. Windows that leave gaps at this hop give quern_status_invalid_window. */
struct quern_istft;
struct quern_istft_stream;

QUERN_API enum quern_status quern_create_istft(const struct quern_stft_options* options,
                                               struct quern_istft** op);
/* The length of the shortest clip that has this many frames. */
QUERN_API enum quern_status quern_get_istft_output_length(const struct quern_istft* op,
                                                          size_t frame_count, size_t* length);
QUERN_API enum quern_status quern_get_istft_workspace_size(const struct quern_istft* op,
                                                           size_t frame_count, size_t thread_count,
                                                           size_t* workspace_size);
/* The output's length is free: pass the clip's own if you know it. Samples that no frame covers are
 * zero. */
QUERN_API enum quern_status quern_run_istft(const struct quern_istft* op, size_t frame_count,
                                            size_t length, const float* input, float* output,
                                            void* workspace, size_t workspace_size,
                                            const struct quern_threads* threads);
QUERN_API void quern_delete_istft(struct quern_istft* op);

/* Input counts are in frames, and the others in samples. A push gives the samples that no later
 * frame can change. The flush brings the total to quern_get_istft_output_length(). */
QUERN_API enum quern_status quern_create_istft_stream(const struct quern_istft* op,
                                                      struct quern_istft_stream** stream);
QUERN_API enum quern_status quern_get_istft_stream_push_count(
    const struct quern_istft_stream* stream, size_t input_count, size_t* output_count);
QUERN_API enum quern_status quern_get_istft_stream_flush_count(
    const struct quern_istft_stream* stream, size_t* output_count);
QUERN_API enum quern_status quern_push_istft_stream(struct quern_istft_stream* stream,
                                                    size_t input_count, const float* input,
                                                    size_t output_capacity, float* output,
                                                    size_t* output_count);
QUERN_API enum quern_status quern_flush_istft_stream(struct quern_istft_stream* stream,
                                                     size_t output_capacity, float* output,
                                                     size_t* output_count);
QUERN_API enum quern_status quern_reset_istft_stream(struct quern_istft_stream* stream);
QUERN_API void quern_delete_istft_stream(struct quern_istft_stream* stream);

QUERN_END_DECLARATIONS

#endif
