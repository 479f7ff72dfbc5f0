/* The FFT microkernels, for real and for complex frames of any size from 1 to QUERN_MAX_FFT_SIZE.
 * The layout of a spectrum, the scaling, the error bounds and NaN are those of <quern/fft.h>.
 *
 * A plan holds the tables of one size, for both directions, and threads may share it. It belongs to
 * its config, and works only where it was made: do not copy or store it. Scratch serves one call at
 * a time, and what it held before does not matter. Neither needs alignment. */
#ifndef QUERN_FFT_UKERNEL_H
#define QUERN_FFT_UKERNEL_H

#include "quern/fft.h"

QUERN_BEGIN_DECLARATIONS

/* Strides are the floats from one frame or spectrum to the next. Inputs may overlap each other. The
 * outputs and the scratch must overlap nothing. */
typedef void (*quern_f32_fft_ukernel_fn)(size_t frame_count, const float* input,
                                         size_t input_stride, const void* plan, float* output,
                                         size_t output_stride, void* scratch);

struct quern_f32_fft_config {
  const char* name;
  quern_f32_fft_ukernel_fn forward;
  /* Divided by the size. That of real frames ignores the imaginary part of the first bin, and that
   * of the last if the size is even. */
  quern_f32_fft_ukernel_fn inverse;
  /* In bytes. Each works out the plan's shape, so keep what it gives. One scratch serves planning
   * and any count of frames. */
  size_t (*plan_size)(size_t size);
  size_t (*scratch_size)(size_t size);
  void (*plan)(size_t size, void* plan, void* scratch);
  /* Short frames go fastest in multiples of this many. */
  size_t frame_tile;
};

/* A frame is `size` floats, and a spectrum size/2 + 1 pairs. */
QUERN_API const struct quern_f32_fft_config* quern_get_f32_real_fft_config(void);
QUERN_API const struct quern_f32_fft_config* quern_list_f32_real_fft_config(size_t index);

/* Both are `size` pairs. */
QUERN_API const struct quern_f32_fft_config* quern_get_f32_complex_fft_config(void);
QUERN_API const struct quern_f32_fft_config* quern_list_f32_complex_fft_config(size_t index);

QUERN_END_DECLARATIONS

#endif
