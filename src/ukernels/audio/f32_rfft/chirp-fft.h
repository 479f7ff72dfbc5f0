// Bluestein's algorithm, for sizes with a large prime factor. Since 2nk = n² + k² − (k − n)², a
// transform is a convolution between two products with the chirp exp(−πi·n²/size). The convolution
// takes two complex FFTs of any size that holds it.
#ifndef QUERN_UKERNELS_F32_RFFT_CHIRP_FFT_H
#define QUERN_UKERNELS_F32_RFFT_CHIRP_FFT_H

#include "src/ukernels/audio/f32_rfft/rfft.h"

struct quern_chirp_fft {
  size_t size;
  // size/2 + 1 for real frames.
  size_t bin_count;
  // These three are as in quern_lanes_fft.
  double cost;
  size_t table_size;
  size_t scratch_count;
  struct quern_matrix_fft convolution;
  const float* chirp;
  // The transform of the chirp's conjugate, divided by its size.
  const float* filter;
};

// These are as in plan.h, but filling also needs the plan's scratch.
struct quern_chirp_fft quern_shape_chirp_fft(const struct quern_f32_rfft_config* config,
                                             size_t size, bool is_complex);
void quern_fill_chirp_fft(struct quern_chirp_fft* plan, void* tables, float* scratch);

// These are as the kernels' forward_one and inverse_one.
void quern_chirp_forward(const struct quern_chirp_fft* plan, const float* samples, size_t length,
                         const float* window, enum quern_spectrum form, float* output,
                         float* scratch);
void quern_chirp_inverse(const struct quern_chirp_fft* plan, const float* spectrum,
                         const float* window, float* output, float* scratch);

// The inverse is divided by the size.
void quern_chirp_complex(const struct quern_chirp_fft* plan, const float* input, bool inverse,
                         float* output, float* scratch);

#endif
