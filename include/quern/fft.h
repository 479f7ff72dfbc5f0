/* The FFTs of real and of complex frames, and their inverses, scaled as in numpy.fft. A frame may
 * have any size, and takes a time in proportion to size·log(size).
 *
 * A complex value is a (real, imaginary) pair of floats. The spectrum of a real frame is size/2 + 1
 * of them, rounded down: size + 2 floats if the size is even, and size + 1 if it is odd.
 *
 * The error is below 1e-6 of a frame's largest output if the size has no prime factor above 7, and
 * otherwise below 3e-6. A NaN or infinite value spoils only its own frame. Frames never affect each
 * other, but a frame's last bits may depend on how many the call has. */
#ifndef QUERN_FFT_H
#define QUERN_FFT_H

#include <string.h>

#include "quern/threads.h"

#define QUERN_MAX_FFT_SIZE ((size_t)1 << 24)

QUERN_BEGIN_DECLARATIONS

struct quern_rfft_options {
  size_t struct_size;
  /* The samples in a frame: 1 to QUERN_MAX_FFT_SIZE. It has no default, and 0 gives
   * quern_status_unsupported_fft_size. */
  size_t size;
};

static inline struct quern_rfft_options quern_default_rfft_options(void) {
  struct quern_rfft_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  return options;
}

/* One operator, and one size of workspace, serve both directions. */
struct quern_rfft;

QUERN_API enum quern_status quern_create_rfft(const struct quern_rfft_options* options,
                                              struct quern_rfft** op);

QUERN_API enum quern_status quern_get_rfft_workspace_size(const struct quern_rfft* op,
                                                          size_t frame_count, size_t thread_count,
                                                          size_t* workspace_size);

/* Frames to spectra. Strides are the floats from one frame or spectrum to the next. Inputs may
 * overlap each other. Outputs must overlap neither each other nor the inputs. */
QUERN_API enum quern_status quern_run_rfft(const struct quern_rfft* op, size_t frame_count,
                                           const float* input, size_t input_stride, float* output,
                                           size_t output_stride, void* workspace,
                                           size_t workspace_size,
                                           const struct quern_threads* threads);

/* Spectra to frames, divided by the size. The imaginary part of the first bin is ignored, and so
 * is that of the last if the size is even. */
QUERN_API enum quern_status quern_run_irfft(const struct quern_rfft* op, size_t frame_count,
                                            const float* input, size_t input_stride, float* output,
                                            size_t output_stride, void* workspace,
                                            size_t workspace_size,
                                            const struct quern_threads* threads);

QUERN_API void quern_delete_rfft(struct quern_rfft* op);

struct quern_fft_options {
  size_t struct_size;
  /* The complex values in a frame, and in its spectrum. Otherwise as in quern_rfft_options. */
  size_t size;
};

static inline struct quern_fft_options quern_default_fft_options(void) {
  struct quern_fft_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  return options;
}

/* The complex FFT. Its calls are as the real one's, so strides are in floats here too. */
struct quern_fft;

QUERN_API enum quern_status quern_create_fft(const struct quern_fft_options* options,
                                             struct quern_fft** op);

QUERN_API enum quern_status quern_get_fft_workspace_size(const struct quern_fft* op,
                                                         size_t frame_count, size_t thread_count,
                                                         size_t* workspace_size);

QUERN_API enum quern_status quern_run_fft(const struct quern_fft* op, size_t frame_count,
                                          const float* input, size_t input_stride, float* output,
                                          size_t output_stride, void* workspace,
                                          size_t workspace_size,
                                          const struct quern_threads* threads);

/* Divided by the size. */
QUERN_API enum quern_status quern_run_ifft(const struct quern_fft* op, size_t frame_count,
                                           const float* input, size_t input_stride, float* output,
                                           size_t output_stride, void* workspace,
                                           size_t workspace_size,
                                           const struct quern_threads* threads);

QUERN_API void quern_delete_fft(struct quern_fft* op);

QUERN_END_DECLARATIONS

#endif
