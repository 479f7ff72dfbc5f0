/* The FFT of real frames, and its inverse, scaled as numpy.fft.rfft and irfft are.
 *
 * A spectrum is size/2 + 1 bins, each a (real, imaginary) pair of floats: size + 2 floats in all.
 * The error is below 1e-6 of a frame's largest output. Frames never affect each other, but a
 * frame's last bits may depend on how many the call has. */
#ifndef QUERN_FFT_H
#define QUERN_FFT_H

#include <string.h>

#include "quern/threads.h"

#define QUERN_MAX_FFT_SIZE ((size_t)1 << 24)

QUERN_BEGIN_DECLARATIONS

struct quern_rfft_options {
  size_t struct_size;
  /* The samples in a frame: even, with no factor but 2, 3 and 5, or create gives
   * quern_status_unsupported_fft_size. At most QUERN_MAX_FFT_SIZE. It has no default. */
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

/* Spectra to frames, divided by the size. The imaginary parts of the first and last bins are
 * ignored. */
QUERN_API enum quern_status quern_run_irfft(const struct quern_rfft* op, size_t frame_count,
                                            const float* input, size_t input_stride, float* output,
                                            size_t output_stride, void* workspace,
                                            size_t workspace_size,
                                            const struct quern_threads* threads);

QUERN_API void quern_delete_rfft(struct quern_rfft* op);

QUERN_END_DECLARATIONS

#endif
