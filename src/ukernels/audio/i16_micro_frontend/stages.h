// The integer stages of TFLM's microfrontend, one frame at a time. Every variant gives the same
// bits. They work in whole vectors: "padded" means rounded up to a multiple of `lanes`.
#ifndef QUERN_UKERNELS_I16_MICRO_FRONTEND_STAGES_H
#define QUERN_UKERNELS_I16_MICRO_FRONTEND_STAGES_H

#include <stdbool.h>

#include "quern/base.h"

QUERN_BEGIN_DECLARATIONS

// The filterbank's rounding is exact up to this FFT size.
#define QUERN_MICRO_MAX_FFT_SIZE 8192

struct quern_micro_spectrum {
  // A power of two, from the config's min_fft_size.
  size_t fft_size;
  // Above fft_size/2, and at most fft_size.
  size_t window_length;
  // Q12.
  const int16_t* window;
  const int16_t* twiddles;
};

// Channels come in groups of `lanes`, padded with empty ones. Each channel of a group is a dot
// product over the same number of vectors.
struct quern_micro_filterbank {
  size_t groups;
  // For each group, at least 1.
  const uint32_t* vectors;
  // Each channel's first bin.
  const uint32_t* starts;
  // [group][vector][channel][lane], from 0 to 4096.
  const uint32_t* weights;
};

struct quern_micro_denoiser {
  // Q14, up to 1: the noise tracking rates of even and odd channels, and the share that survives.
  uint32_t rates[2];
  uint32_t keep;
  int smoothing_bits;
  bool pcan;
  int snr_shift;
  // The last step, which stands in for a negative shift into the logarithm.
  int output_shift;
  // The gain at a noise level of 0. Then, by the level's highest bit, a parabola: its constant, and
  // its linear and square terms as the low and high halves of a word.
  uint32_t silent_gain;
  uint32_t gain_constants[32];
  uint32_t gain_slopes[32];
};

struct quern_i16_micro_frontend_config {
  const char* name;
  // Windows and normalises a frame, and stores the energy of bins 1 to fft_size/2 − 1 at their own
  // indices. Returns the normalising shift. `scratch` holds 2·fft_size values.
  int (*spectrum)(const struct quern_micro_spectrum* plan, const int16_t* samples, int16_t* scratch,
                  uint32_t* energy);
  // Stores each channel's root, rounded and then shifted down. A weighted sum is below 2^42.
  void (*filterbank)(const struct quern_micro_filterbank* bank, const uint32_t* energy, int shift,
                     uint32_t* signal);
  // Updates the noise levels, then subtracts them and controls the gain in place. The channels are
  // padded.
  void (*denoise)(const struct quern_micro_denoiser* denoiser, size_t channels, uint32_t* levels,
                  uint32_t* signal);
  // Fills at most QUERN_MICRO_TWIDDLE_COUNT(fft_size) values.
  void (*pack_twiddles)(size_t fft_size, int16_t* twiddles);
  size_t lanes;
  size_t min_fft_size;
};
const struct quern_i16_micro_frontend_config* quern_get_i16_micro_frontend_config(void);
const struct quern_i16_micro_frontend_config* quern_list_i16_micro_frontend_config(size_t index);

// 1.5 values a sample for each of up to five passes, and one for the unpacking.
#define QUERN_MICRO_TWIDDLE_COUNT(fft_size) (9 * (fft_size))

QUERN_END_DECLARATIONS

#endif
