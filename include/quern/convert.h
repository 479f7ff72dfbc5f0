/* Typed scale and convert, between strided views:
 *
 *   output = cast(f32(input)·scale + offset)
 *
 * The product and the sum are rounded separately, so every ISA gives NumPy's bits. Any type from u8
 * to f32 converts to any other. Casts to integers saturate, and NaN gives 0. Casts to f16 and bf16
 * round to nearest-even. Between float types NaN stays NaN, though its sign and payload may change.
 * 32-bit integers beyond 2^24 are rounded on their way through f32. */
#ifndef QUERN_CONVERT_H
#define QUERN_CONVERT_H

#include <string.h>

#include "quern/threads.h"

#define QUERN_MAX_CONVERT_OUTPUTS 64

QUERN_BEGIN_DECLARATIONS

/* Element (y, x, c) is at data + y·row_stride + x·column_stride + c·channel_stride. Strides count
 * elements, and are negative along a flipped axis. Quern never writes through an input's view. */
struct quern_view {
  enum quern_type type;
  void* data;
  ptrdiff_t row_stride;
  ptrdiff_t column_stride;
  ptrdiff_t channel_stride;
};

/* A dense array [height][width][channels]. */
static inline struct quern_view quern_interleaved_view(enum quern_type type, const void* data,
                                                       size_t width, size_t channels) {
  const struct quern_view view = {type, (void*)data, (ptrdiff_t)(width * channels),
                                  (ptrdiff_t)channels, 1};
  return view;
}

/* A dense array [channels][height][width]. */
static inline struct quern_view quern_planar_view(enum quern_type type, const void* data,
                                                  size_t height, size_t width) {
  const struct quern_view view = {type, (void*)data, (ptrdiff_t)width, 1,
                                  (ptrdiff_t)(height * width)};
  return view;
}

/* How a cast to an integer rounds. */
enum quern_rounding { quern_rounding_nearest_even = 0, quern_rounding_truncate = 1 };

struct quern_convert_options {
  size_t struct_size;
  /* At least 1. Default 1. */
  size_t channels;
  /* 1 to QUERN_MAX_CONVERT_OUTPUTS. Default 1. */
  size_t output_count;
  /* [output_count][channels], or NULL for all 1. */
  const float* scales;
  /* [output_count][channels], or NULL for all 0. */
  const float* offsets;
  /* [output_count], or NULL for nearest-even. */
  const enum quern_rounding* roundings;
};

static inline struct quern_convert_options quern_default_convert_options(void) {
  struct quern_convert_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  options.channels = 1;
  options.output_count = 1;
  return options;
}

struct quern_convert;

QUERN_API enum quern_status quern_create_convert(const struct quern_convert_options* options,
                                                 struct quern_convert** op);

QUERN_API enum quern_status quern_get_convert_workspace_size(const struct quern_convert* op,
                                                             size_t height, size_t width,
                                                             size_t thread_count,
                                                             size_t* workspace_size);

/* Reads the input once, and writes each of the output_count views. An empty image does nothing.
 *
 * The input's strides may be anything, 0 included, and what lies between its pixels may be read.
 * An output's axes must nest, or the status is quern_status_invalid_stride. Only its own elements
 * are written. Views may share a buffer as its separate rows, columns or channels; other overlaps
 * give quern_status_buffers_overlap. A lone output may be the input itself, with the same strides
 * and element size. No view may span more than QUERN_MAX_BUFFER_SIZE. */
QUERN_API enum quern_status quern_run_convert(const struct quern_convert* op, size_t height,
                                              size_t width, const struct quern_view* input,
                                              const struct quern_view* outputs, void* workspace,
                                              size_t workspace_size,
                                              const struct quern_threads* threads);

QUERN_API void quern_delete_convert(struct quern_convert* op);

QUERN_END_DECLARATIONS

#endif
