// Where the frames of a clip lie, and their window.
#ifndef QUERN_OPS_AUDIO_FRAMING_H
#define QUERN_OPS_AUDIO_FRAMING_H

#include "quern/stft.h"

// Positions are signed, and 64 bits wide even where size_t is not: a stream may run for years.
struct quern_frame_grid {
  int64_t length;
  int64_t hop;
  // Negative if the first frame starts before the clip.
  int64_t first_start;
  // A clip of N samples has (N + count_bias) / hop frames.
  int64_t count_bias;
};

static inline int64_t position_min(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t position_max(int64_t a, int64_t b) { return a > b ? a : b; }

static inline int64_t quern_frame_start(const struct quern_frame_grid* grid, int64_t frame) {
  return grid->first_start + frame * grid->hop;
}

static inline int64_t quern_count_frames(const struct quern_frame_grid* grid, int64_t samples) {
  return position_max(samples + grid->count_bias, 0) / grid->hop;
}

// The number of frames that start before a position.
static inline int64_t quern_frames_before(const struct quern_frame_grid* grid, int64_t position) {
  return position_max(position - grid->first_start + grid->hop - 1, 0) / grid->hop;
}

// The size that the options stand for, where an fft_size of 0 follows the window. It is unchecked.
size_t quern_choose_fft_size(size_t fft_size, size_t window_length);

// Lays the caller's options over the defaults, and chooses the FFT's size.
enum quern_status quern_read_stft_options(const struct quern_stft_options* options,
                                          struct quern_stft_options* read);

// Checks the sizes, the hop, the window and the framing.
enum quern_status quern_plan_frames(const struct quern_stft_options* options,
                                    struct quern_frame_grid* grid);

// The window times `scale`, in its place in a frame, as from quern_allocate_window().
float* quern_build_window(const struct quern_stft_options* options,
                          const struct quern_frame_grid* grid, double scale);

#endif
