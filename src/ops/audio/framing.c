#include "src/ops/audio/framing.h"

#include <math.h>

#include "src/ops/audio/frame-fft.h"
#include "src/ops/common/arguments.h"

size_t quern_choose_fft_size(size_t fft_size, size_t window_length) {
  if (fft_size != 0 || window_length == 0) {
    return fft_size;
  }
  size_t size = 2;
  while (size < window_length && size <= QUERN_MAX_FFT_SIZE) {
    size *= 2;
  }
  return size;
}

enum quern_status quern_read_stft_options(const struct quern_stft_options* options,
                                          struct quern_stft_options* read) {
  *read = quern_default_stft_options();
  QUERN_RETURN_IF_ERROR(quern_read_options(
      options, QUERN_SIZE_THROUGH(struct quern_stft_options, i16_scale), read, sizeof *read));
  read->fft_size = quern_choose_fft_size(read->fft_size, read->window_length);
  return quern_status_success;
}

static size_t window_length(const struct quern_stft_options* options) {
  return options->window_length != 0 ? options->window_length : options->fft_size;
}

static enum quern_status check_window(const struct quern_stft_options* options) {
  if ((unsigned)options->window > quern_window_sine) {
    return quern_status_invalid_enum;
  }
  if (options->window_length > options->fft_size) {
    return quern_status_invalid_window;
  }
  if (options->window != quern_window_custom) {
    return quern_status_success;
  }
  if (options->custom_window == NULL) {
    return quern_status_null_pointer;
  }
  for (size_t i = 0; i < window_length(options); i++) {
    if (!isfinite(options->custom_window[i])) {
      return quern_status_invalid_parameter;
    }
  }
  return quern_status_success;
}

enum quern_status quern_plan_frames(const struct quern_stft_options* options,
                                    struct quern_frame_grid* grid) {
  QUERN_RETURN_IF_ERROR(quern_check_fft_size(options->fft_size));
  QUERN_RETURN_IF_ERROR(check_window(options));
  if (options->hop == 0 || options->hop > QUERN_MAX_FFT_SIZE) {
    return quern_status_invalid_hop;
  }
  const int64_t size = (int64_t)options->fft_size;
  const int64_t window = (int64_t)window_length(options);
  const int64_t hop = (int64_t)options->hop;
  const struct quern_frame_grid grids[] = {
      [quern_framing_centered] = {size, hop, -size / 2, hop - size % 2},
      [quern_framing_uncentered] = {size, hop, 0, hop - size},
      [quern_framing_whisper] = {size, hop, -size / 2, -(size % 2)},
      [quern_framing_kaldi_snip_edges] = {window, hop, 0, hop - window},
      [quern_framing_kaldi_keep_edges] = {window, hop, hop / 2 - window / 2, hop / 2},
  };
  if ((unsigned)options->framing >= sizeof grids / sizeof grids[0]) {
    return quern_status_invalid_enum;
  }
  *grid = grids[options->framing];
  return quern_status_success;
}

static double window_value(const struct quern_stft_options* options, size_t i, size_t length) {
  if (options->window == quern_window_custom) {
    return options->custom_window[i];
  }
  if (options->window == quern_window_rectangular || length == 1) {
    return 1;
  }
  const bool symmetric = options->symmetric_window || options->window == quern_window_povey;
  const double period = (double)(symmetric ? length - 1 : length);
  const double cosine = cos(6.283185307179586 * (double)i / period);
  // In terms of Hann's window, the others end in exact zeros too.
  const double hann = 0.5 - 0.5 * cosine;
  switch (options->window) {
    case quern_window_hamming:
      return 0.54 - 0.46 * cosine;
    case quern_window_povey:
      return pow(hann, 0.85);
    case quern_window_blackman:
      return hann * (0.68 - 0.32 * cosine);
    case quern_window_sine:
      return sqrt(hann);
    default:
      return hann;
  }
}

float* quern_build_window(const struct quern_stft_options* options,
                          const struct quern_frame_grid* grid, double scale) {
  float* window = quern_allocate_window(options->fft_size);
  const size_t length = window_length(options);
  const size_t margin = ((size_t)grid->length - length) / 2;
  for (size_t i = 0; window != NULL && i < length; i++) {
    window[margin + i] = (float)(scale * window_value(options, i, length));
  }
  return window;
}
