// An operator's FFT: planned for this CPU's kernels, and with tables of its own.
#ifndef QUERN_OPS_AUDIO_FRAME_FFT_H
#define QUERN_OPS_AUDIO_FRAME_FFT_H

#include "src/ukernels/audio/f32_rfft/frames.h"

enum quern_status quern_check_fft_size(size_t size);

// For real frames. The size must have passed the check.
enum quern_status quern_init_frame_fft(size_t size, struct quern_frame_fft* fft);

// The last two options are as in quern_shape_frame_fft().
enum quern_status quern_init_frame_fft_with(size_t size, bool is_complex, double lane_saving,
                                            struct quern_frame_fft* fft);

// Does nothing to a zeroed one.
void quern_release_frame_fft(struct quern_frame_fft* fft);

// A padded window of zeros, for quern_free(). NULL if there is no memory.
float* quern_allocate_window(size_t size);

#endif
