// A created filter, and the three methods that may run it. Columns count elements, not pixels.
#ifndef QUERN_OPS_IMAGE_FILTER2D_H
#define QUERN_OPS_IMAGE_FILTER2D_H

#include "quern/filter2d.h"
#include "src/ops/common/parallel.h"
#include "src/ukernels/elementwise/f32_convert/convert.h"
#include "src/ukernels/image/f32_fft_filter/fft-filter.h"
#include "src/ukernels/image/f32_filter/filter.h"

// The most that fixed point or the FFT may move a u8 sum.
#define QUERN_FILTER_U8_ERROR 0.125
// The most that anything may move an integer result. With its rounding, that keeps it within 1.
#define QUERN_FILTER_INTEGER_ERROR 0.47

struct quern_filter_tiles {
  const struct quern_f32_fft_filter_config* kernels;
  struct quern_tile_fft fft;
  // The outputs of one tile.
  size_t height;
  size_t width;
  // Of a pair of tiles, in products of a direct sum.
  double cost;
  // The most that a sum is off by, for inputs of magnitude 1.
  double error;
  float rounder;
  // The spectra of the mask, and for f32 of its magnitudes.
  const float* spectrum;
  const float* magnitude_spectrum;
  // Holds those and the roots. NULL if the mask never goes through the FFT.
  void* memory;
};

struct quern_filter2d {
  struct quern_filter2d_options options;
  const struct quern_f32_filter_config* kernels;
  // The pass over the image: the whole mask, or the horizontal half of a separable one.
  quern_filter_ukernel_fn ukernel;
  struct quern_filter_mask mask;
  // Takes the image to f32. NULL if the kernel reads the image's own type.
  quern_f32_convert_ukernel_fn widen;
  // The second pass. Its height is 0 if there is none.
  struct quern_filter_mask vertical;
  quern_filter_ukernel_fn vertical_ukernel;
  // Both passes in fixed point. Its height is 0 if that is not precise enough.
  struct quern_folded_mask folded;
  struct quern_filter_tiles tiles;
  float weights[];
};

struct quern_filter_job {
  const struct quern_filter2d* op;
  size_t height;
  size_t width;
  const char* input;
  size_t input_stride;
  char* output;
  size_t output_stride;
  // Bytes in an element of the image.
  size_t image_size;
  size_t columns;
  // The columns that the mask reaches to each side.
  size_t left;
  size_t right;
};

// Each method has the bytes of scratch that a thread needs, which never fall as an image grows, and
// a run for an image that is not empty. The strips can run anything. For the others, a size of 0
// means that they do not serve the job.
size_t quern_measure_filter_strips(const struct quern_filter_job* job);
void quern_run_filter_strips(const struct quern_filter_job* job,
                             const struct quern_workers* workers);

size_t quern_measure_filter_lines(const struct quern_filter_job* job);
void quern_run_filter_lines(const struct quern_filter_job* job,
                            const struct quern_workers* workers);

size_t quern_measure_filter_tiles(const struct quern_filter_job* job);
// Whether they are faster for this image. Tiles that are not may still have a size.
bool quern_filter_tiles_pay(const struct quern_filter_job* job);
void quern_run_filter_tiles(const struct quern_filter_job* job,
                            const struct quern_workers* workers);

// Sets op->tiles, if the FFT is faster for this whole mask and precise enough.
enum quern_status quern_plan_filter_tiles(const float* mask, double magnitude,
                                          struct quern_filter2d* op);

// Sets op->folded, if the masks are symmetric enough. `packed` has room for half of both.
void quern_fold_filter_masks(const float* vertical, const float* horizontal, uint32_t* packed,
                             struct quern_filter2d* op);

// The rows of each band, a multiple of `group`, for a method that has `strip_count` strips.
size_t quern_filter_band_height(const struct quern_filter_job* job, size_t strip_count,
                                size_t group, size_t thread_count);

// The bytes for a kernel to prefetch ahead, while it works on `group` rows of this stride.
size_t quern_filter_lookahead(const struct quern_filter_job* job, size_t group, size_t stride);

#endif
