// A planned real FFT with a window, run over a few frames by whichever path is faster.
#ifndef QUERN_OPS_AUDIO_FRAME_FFT_H
#define QUERN_OPS_AUDIO_FRAME_FFT_H

#include "src/ukernels/audio/f32_rfft/rfft.h"

struct quern_frame_fft {
  struct quern_rfft_plan plan;
  // The most frames that one call takes.
  size_t block_frames;
  void* tables;
};

enum quern_status quern_check_fft_size(size_t size);

// The size must have passed the check.
enum quern_status quern_init_frame_fft(size_t size, struct quern_frame_fft* fft);

// Does nothing to a zeroed one.
void quern_release_frame_fft(struct quern_frame_fft* fft);

// A padded window of zeros, for quern_free(). NULL if there is no memory.
float* quern_allocate_window(size_t size);

static inline size_t quern_spectrum_floats(size_t fft_size, enum quern_spectrum form) {
  return form == quern_spectrum_complex ? fft_size + 2 : fft_size / 2 + 1;
}

void quern_frame_fft_forward(const struct quern_frame_fft* fft, const struct quern_frames* frames,
                             enum quern_spectrum form, float* output, size_t output_stride,
                             float* scratch);

// The window must hold the factor 2/size.
void quern_frame_fft_inverse(const struct quern_frame_fft* fft, size_t frame_count,
                             const float* spectra, size_t spectrum_stride, const float* window,
                             float* output, size_t output_stride, float* scratch);

#endif
