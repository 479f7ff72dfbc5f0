// A planned FFT of any size, run over a few frames by whichever path is fastest.
#ifndef QUERN_UKERNELS_F32_RFFT_FRAMES_H
#define QUERN_UKERNELS_F32_RFFT_FRAMES_H

#include "src/ukernels/audio/f32_rfft/chirp-fft.h"
#include "src/ukernels/audio/f32_rfft/rfft.h"

// A path that is not used has a size of 0. One frame takes the matrix, the chirp or the lanes.
struct quern_frame_fft {
  size_t size;
  // In floats.
  size_t scratch_count;
  // The most frames that one call takes.
  size_t block_frames;
  // From this many frames, lanes are the fastest path. It may be above block_frames.
  size_t min_lane_frames;
  struct quern_matrix_fft matrix;
  struct quern_chirp_fft chirp;
  struct quern_lanes_fft lanes;
  // The lanes invert with windows: this one scales, and both conjugate a complex frame.
  const float* scales;
  const float* signs;
  size_t table_size;
  void* tables;
};

// The two steps of plan.h, for a size of 1 to QUERN_MAX_FFT_SIZE. `narrower` is the next variant,
// or NULL. `lane_saving` is the cycles that the caller saves on a frame that goes through the
// lanes.
void quern_shape_frame_fft(const struct quern_f32_rfft_config* config,
                           const struct quern_f32_rfft_config* narrower, size_t size,
                           bool is_complex, double lane_saving, struct quern_frame_fft* fft);
// Only a chirp needs the scratch.
void quern_fill_frame_fft(struct quern_frame_fft* fft, void* tables, float* scratch);

static inline size_t quern_spectrum_floats(size_t fft_size, enum quern_spectrum form) {
  return (fft_size / 2 + 1) * (form == quern_spectrum_complex ? 2 : 1);
}

void quern_frame_fft_forward(const struct quern_frame_fft* fft, const struct quern_frames* frames,
                             enum quern_spectrum form, float* output, size_t output_stride,
                             float* scratch);

// A window must hold the factor 2/size. With none, the result is the frame itself.
void quern_frame_fft_inverse(const struct quern_frame_fft* fft, size_t frame_count,
                             const float* spectra, size_t spectrum_stride, const float* window,
                             float* output, size_t output_stride, float* scratch);

// Strides are in floats. The inverse is divided by the size.
void quern_frame_fft_complex(const struct quern_frame_fft* fft, size_t frame_count,
                             const float* input, size_t input_stride, bool inverse, float* output,
                             size_t output_stride, float* scratch);

#endif
