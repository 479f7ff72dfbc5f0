// Where a sliding window's taps fall: the shapes and the regions that convolution and pooling
// share.
#ifndef QUERN_OPS_NN_GEOMETRY_H
#define QUERN_OPS_NN_GEOMETRY_H

#include <stdbool.h>

#include "quern/base.h"
#include "src/base/sizes.h"
#include "src/ops/common/buffers.h"
#include "src/ops/common/parallel.h"
#include "src/ukernels/region.h"

struct quern_window_axis {
  size_t kernel, stride, dilation, padding_before, padding_after;
};

struct quern_window {
  struct quern_window_axis y, x;
  // In bytes, so that nothing here knows the element type.
  size_t input_pixel_size, output_pixel_size;
  // From one pixel to the next. In the int8 layers, these are always the sizes.
  size_t input_step, addend_step, output_step;
  // Whether a last window may reach beyond the padding. Only poolings set it.
  bool ceil_mode;
};

// A window over dense pixels.
static inline struct quern_window quern_make_window(struct quern_window_axis y,
                                                    struct quern_window_axis x, size_t input_size,
                                                    size_t output_size) {
  const struct quern_window window = {y,          x,           input_size,  output_size,
                                      input_size, output_size, output_size, false};
  return window;
}

// From any options struct that has a convolution's names for the kernel, stride, dilation and
// padding.
#define QUERN_WINDOW_OF(o, input_pixel_size, output_pixel_size)                                \
  quern_make_window(                                                                           \
      (struct quern_window_axis){(o)->kernel_height, (o)->stride_height, (o)->dilation_height, \
                                 (o)->padding_top, (o)->padding_bottom},                       \
      (struct quern_window_axis){(o)->kernel_width, (o)->stride_width, (o)->dilation_width,    \
                                 (o)->padding_left, (o)->padding_right},                       \
      input_pixel_size, output_pixel_size)

// Each output pixel sees its own input pixel alone, so the image is a matrix.
static inline bool quern_is_pointwise(const struct quern_window* window) {
  const struct quern_window_axis *y = &window->y, *x = &window->x;
  return (y->kernel | y->stride | x->kernel | x->stride) == 1 &&
         (y->padding_before | y->padding_after | x->padding_before | x->padding_after) == 0;
}

// A window laid over one input.
struct quern_geometry {
  struct quern_window window;
  size_t batch, height, width, output_height, output_width;
};

// From `first` up to, but not including, `end`.
struct quern_range {
  size_t first, end;
};

static inline size_t range_count(struct quern_range range) {
  return range.end > range.first ? range.end - range.first : 0;
}

// The index-th of the parts of `size`, each but the last `part` long.
static inline struct quern_range range_part(size_t size, size_t part, size_t index) {
  return (struct quern_range){index * part, size_min((index + 1) * part, size)};
}

// Output pixels.
struct quern_block {
  struct quern_range images, rows, columns;
};

enum quern_status quern_check_channels(size_t input_channels, size_t output_channels);

enum quern_status quern_check_window(const struct quern_window* window);

// Takes the options' pixel strides, which count floats, and leave a tensor dense if they are 0.
enum quern_status quern_set_pixel_strides(struct quern_window* window, size_t input, size_t addend,
                                          size_t output);

// Whether the input and the output are within the limit on a buffer, as is one image of each.
enum quern_status quern_check_tensor_sizes(const struct quern_geometry* geometry);

enum quern_status quern_make_geometry(const struct quern_window* window, size_t batch,
                                      size_t height, size_t width, struct quern_geometry* geometry);

enum quern_status quern_get_window_output_size(const struct quern_window* window, size_t height,
                                               size_t width, size_t* output_height,
                                               size_t* output_width);

// These two are over the whole batch.
static inline size_t quern_count_input_pixels(const struct quern_geometry* g) {
  return g->batch * g->height * g->width;
}
static inline size_t quern_count_output_pixels(const struct quern_geometry* g) {
  return g->batch * g->output_height * g->output_width;
}

// From the span of a tensor's first pixel to that of all `count`.
QUERN_CHECK_INLINE struct quern_span quern_span_of_pixels(struct quern_span pixel, size_t count,
                                                          size_t step) {
  if (step == pixel.size) {
    pixel.size = size_mul(count, step);
  } else {
    quern_repeat_span(&pixel, count, step);
  }
  return pixel;
}

// In bytes, for an input that is dense.
static inline size_t quern_input_size(const struct quern_geometry* geometry) {
  return quern_count_input_pixels(geometry) * geometry->window.input_pixel_size;
}

// The outputs for which `tap` falls inside an input of `size`.
struct quern_range quern_outputs_of_tap(const struct quern_window_axis* axis, size_t size,
                                        size_t tap, struct quern_range outputs);

// The longest run of `outputs`, from their first, that sees one set of taps.
struct quern_range quern_next_run(const struct quern_window_axis* axis, size_t size,
                                  struct quern_range outputs, struct quern_range* taps);

// Cuts the output into blocks of about `pixels` pixels.
struct quern_block_grid {
  size_t images, rows, columns;
  size_t image_blocks, row_blocks, column_blocks;
};
struct quern_block_grid quern_make_block_grid(const struct quern_geometry* geometry, size_t pixels);
static inline size_t quern_count_blocks(const struct quern_block_grid* grid) {
  return grid->image_blocks * grid->row_blocks * grid->column_blocks;
}
struct quern_block quern_get_block(const struct quern_geometry* geometry,
                                   const struct quern_block_grid* grid, size_t index);

// Runs `ukernel` over one region. `whole` describes the channels, the pointers at the first pixel
// and tap of the tensors, and the weights' steps.
void quern_run_region(const struct quern_geometry* geometry, quern_region_ukernel_fn ukernel,
                      const struct quern_region* whole, const struct quern_block* block,
                      struct quern_range tap_rows, struct quern_range tap_columns);

// Runs it over a whole block, cut so that no tap falls on the padding.
void quern_run_block(const struct quern_geometry* geometry, quern_region_ukernel_fn ukernel,
                     const struct quern_region* whole, const struct quern_block* block);

// Runs a kernel whose channels do not mix over the whole output. The batch is not 0.
void quern_run_channelwise(const struct quern_geometry* geometry, quern_region_ukernel_fn ukernel,
                           const struct quern_region* whole, const struct quern_workers* workers);

// Checks a pooling's buffers and threads.
enum quern_status quern_check_pooling(const struct quern_geometry* geometry, const void* input,
                                      void* output, const struct quern_threads* threads,
                                      struct quern_workers* workers);

// A pooling's whole run call: it checks the shape, the buffers in `whole` and the threads first.
enum quern_status quern_run_pooling(const struct quern_window* window, size_t batch, size_t height,
                                    size_t width, quern_region_ukernel_fn ukernel,
                                    const struct quern_region* whole,
                                    const struct quern_threads* threads);

#endif
