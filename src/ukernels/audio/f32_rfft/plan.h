// Plans an FFT in two steps: shaping chooses its passes and measures it, and filling builds its
// tables, in `table_size` bytes that the plan then points into.
#ifndef QUERN_UKERNELS_F32_RFFT_PLAN_H
#define QUERN_UKERNELS_F32_RFFT_PLAN_H

#include "src/ukernels/audio/f32_rfft/rfft.h"

QUERN_BEGIN_DECLARATIONS

struct quern_lanes_fft quern_shape_lanes_fft(const struct quern_f32_rfft_config* config,
                                             size_t size, bool is_complex);
struct quern_matrix_fft quern_shape_matrix_fft(const struct quern_f32_rfft_config* config,
                                               size_t size, bool is_complex);

// The cost must be finite.
void quern_fill_lanes_fft(struct quern_lanes_fft* plan, void* tables);
void quern_fill_matrix_fft(struct quern_matrix_fft* plan, void* tables);

// exp(−2πi·k/n), with exact zeros on the axes.
void quern_unit_root(uint64_t k, uint64_t n, float* re, float* im);

QUERN_END_DECLARATIONS

#endif
