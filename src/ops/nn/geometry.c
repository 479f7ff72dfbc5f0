#include "src/ops/nn/geometry.h"

#include "quern/conv2d.h"
#include "src/base/sizes.h"

static enum quern_status check_axis(const struct quern_window_axis* axis) {
  if (axis->kernel == 0) {
    return quern_status_invalid_kernel_size;
  }
  if (axis->stride == 0) {
    return quern_status_invalid_stride;
  }
  if (axis->dilation == 0) {
    return quern_status_invalid_dilation;
  }
  const size_t all =
      axis->kernel | axis->stride | axis->dilation | axis->padding_before | axis->padding_after;
  return all > QUERN_MAX_NN_DIMENSION ? quern_status_size_overflow : quern_status_success;
}

enum quern_status quern_check_channels(size_t input_channels, size_t output_channels) {
  if (input_channels == 0 || output_channels == 0) {
    return quern_status_invalid_channels;
  }
  return (input_channels | output_channels) > QUERN_MAX_NN_DIMENSION ? quern_status_size_overflow
                                                                     : quern_status_success;
}

enum quern_status quern_check_window(const struct quern_window* window) {
  QUERN_RETURN_IF_ERROR(check_axis(&window->y));
  return check_axis(&window->x);
}

static enum quern_status set_step(size_t stride, size_t pixel_size, size_t* step) {
  if (stride > QUERN_MAX_NN_DIMENSION) {
    return quern_status_size_overflow;
  }
  *step = stride != 0 ? size_mul(stride, sizeof(float)) : pixel_size;
  return *step < pixel_size ? quern_status_invalid_stride : quern_status_success;
}

enum quern_status quern_set_pixel_strides(struct quern_window* window, size_t input, size_t addend,
                                          size_t output) {
  QUERN_RETURN_IF_ERROR(set_step(input, window->input_pixel_size, &window->input_step));
  QUERN_RETURN_IF_ERROR(set_step(addend, window->output_pixel_size, &window->addend_step));
  return set_step(output, window->output_pixel_size, &window->output_step);
}

// 0 if the window does not fit.
static size_t count_outputs(const struct quern_window_axis* axis, size_t size, bool ceil_mode) {
  const size_t padded = size_add(size_add(size, axis->padding_before), axis->padding_after);
  const size_t reach = size_mul(axis->kernel - 1, axis->dilation);
  const size_t end = size_add(padded, ceil_mode ? axis->stride - 1 : 0);
  if (end <= reach) {
    return 0;
  }
  const size_t last = (end - reach - 1) / axis->stride;
  return ceil_mode && last * axis->stride >= axis->padding_before + size ? last : last + 1;
}

static size_t input_bytes(const struct quern_geometry* g, size_t batch) {
  return size_mul(size_mul3(batch, g->height, g->width), g->window.input_step);
}

static size_t output_bytes(const struct quern_geometry* g, size_t batch) {
  return size_mul(size_mul3(batch, g->output_height, g->output_width),
                  size_max(g->window.output_step, g->window.addend_step));
}

enum quern_status quern_check_tensor_sizes(const struct quern_geometry* geometry) {
  const size_t images = size_max(geometry->batch, 1);
  const size_t largest = size_max(input_bytes(geometry, images), output_bytes(geometry, images));
  return size_fits(largest, 1) ? quern_status_success : quern_status_size_overflow;
}

enum quern_status quern_make_geometry(const struct quern_window* window, size_t batch,
                                      size_t height, size_t width,
                                      struct quern_geometry* geometry) {
  if (height == 0 || width == 0) {
    return quern_status_invalid_shape;
  }
  if ((batch | height | width) > QUERN_MAX_NN_DIMENSION) {
    return quern_status_size_overflow;
  }
  *geometry = (struct quern_geometry){*window,
                                      batch,
                                      height,
                                      width,
                                      count_outputs(&window->y, height, window->ceil_mode),
                                      count_outputs(&window->x, width, window->ceil_mode)};
  if (geometry->output_height == 0 || geometry->output_width == 0) {
    return quern_status_input_too_small;
  }
  return quern_check_tensor_sizes(geometry);
}

enum quern_status quern_get_window_output_size(const struct quern_window* window, size_t height,
                                               size_t width, size_t* output_height,
                                               size_t* output_width) {
  if (output_height == NULL || output_width == NULL) {
    return quern_status_null_pointer;
  }
  struct quern_geometry geometry;
  QUERN_RETURN_IF_ERROR(quern_make_geometry(window, 1, height, width, &geometry));
  *output_height = geometry.output_height;
  *output_width = geometry.output_width;
  return quern_status_success;
}

// The i for which start + i·step falls inside the input, where start counts from the padding's
// edge.
static struct quern_range inside_input(const struct quern_window_axis* axis, size_t size,
                                       size_t start, size_t step, struct quern_range limits) {
  const size_t first = size_divide_up(size_sub(axis->padding_before, start), step);
  const size_t end = size_divide_up(size_sub(axis->padding_before + size, start), step);
  return (struct quern_range){size_max(first, limits.first), size_min(end, limits.end)};
}

struct quern_range quern_outputs_of_tap(const struct quern_window_axis* axis, size_t size,
                                        size_t tap, struct quern_range outputs) {
  return inside_input(axis, size, tap * axis->dilation, axis->stride, outputs);
}

struct quern_range quern_next_run(const struct quern_window_axis* axis, size_t size,
                                  struct quern_range outputs, struct quern_range* taps) {
  *taps = inside_input(axis, size, outputs.first * axis->stride, axis->dilation,
                       (struct quern_range){0, axis->kernel});
  // It ends when the tap before the first enters the input, or when the last one leaves it.
  if (taps->first > 0) {
    const size_t before = size_min(taps->first, axis->kernel) - 1;
    outputs.end = size_min(outputs.end, quern_outputs_of_tap(axis, size, before, outputs).first);
  }
  if (taps->end > 0) {
    outputs.end = quern_outputs_of_tap(axis, size, taps->end - 1, outputs).end;
  }
  return outputs;
}

struct quern_block_grid quern_make_block_grid(const struct quern_geometry* geometry,
                                              size_t pixels) {
  // A few rows at least, so that neighbouring windows share what they read.
  const size_t least_rows = size_min(geometry->output_height, 6);
  struct quern_block_grid grid;
  grid.columns = size_even_part(geometry->output_width, size_max(pixels / least_rows, 16));
  grid.rows = size_even_part(geometry->output_height, pixels / grid.columns);
  grid.images =
      size_even_part(geometry->batch, pixels / (geometry->output_height * geometry->output_width));
  grid.image_blocks = size_divide_up(geometry->batch, grid.images);
  grid.row_blocks = size_divide_up(geometry->output_height, grid.rows);
  grid.column_blocks = size_divide_up(geometry->output_width, grid.columns);
  return grid;
}

struct quern_block quern_get_block(const struct quern_geometry* geometry,
                                   const struct quern_block_grid* grid, size_t index) {
  const size_t strip = index / grid->column_blocks;
  return (struct quern_block){
      range_part(geometry->batch, grid->images, strip / grid->row_blocks),
      range_part(geometry->output_height, grid->rows, strip % grid->row_blocks),
      range_part(geometry->output_width, grid->columns, index % grid->column_blocks),
  };
}

static size_t input_position(const struct quern_window_axis* axis, size_t output, size_t tap) {
  return output * axis->stride + tap * axis->dilation - axis->padding_before;
}

static struct quern_pixel_axis output_axis(const struct quern_window* window,
                                           struct quern_range range, size_t pixels) {
  return (struct quern_pixel_axis){range_count(range), 0, pixels * window->output_step,
                                   pixels * window->addend_step};
}

void quern_run_region(const struct quern_geometry* geometry, quern_region_ukernel_fn ukernel,
                      const struct quern_region* whole, const struct quern_block* block,
                      struct quern_range tap_rows, struct quern_range tap_columns) {
  const struct quern_window* window = &geometry->window;
  const size_t row = geometry->output_width, image = geometry->output_height * row;
  // The pixels' axes are set below. Copying them too would take a slow string instruction.
  struct quern_region region;
  const size_t axes_size = offsetof(struct quern_region, tap_rows);
  memcpy((char*)&region + axes_size, (const char*)whole + axes_size, sizeof region - axes_size);
  region.images = output_axis(window, block->images, image);
  region.rows = output_axis(window, block->rows, row);
  region.columns = output_axis(window, block->columns, 1);
  if (region.rows.count == 0 || region.columns.count == 0) {
    return;
  }
  const size_t first = block->images.first * image + block->rows.first * row + block->columns.first;
  region.output = (char*)region.output + first * window->output_step;
  quern_advance_epilogue(&region.epilogue, 0, first * window->addend_step);

  if (range_count(tap_rows) != 0 && range_count(tap_columns) != 0) {
    const size_t input_row = geometry->width * window->input_step;
    region.images.input_step = geometry->height * input_row;
    region.rows.input_step = window->y.stride * input_row;
    region.columns.input_step = window->x.stride * window->input_step;
    region.tap_rows.count = range_count(tap_rows);
    region.tap_rows.input_step = window->y.dilation * input_row;
    region.tap_columns.count = range_count(tap_columns);
    region.tap_columns.input_step = window->x.dilation * window->input_step;
    region.input =
        (const char*)region.input + block->images.first * region.images.input_step +
        input_position(&window->y, block->rows.first, tap_rows.first) * input_row +
        input_position(&window->x, block->columns.first, tap_columns.first) * window->input_step;
    if (region.weights != NULL) {
      region.weights = (const char*)region.weights + tap_rows.first * region.tap_rows.weight_step +
                       tap_columns.first * region.tap_columns.weight_step;
    }
  }
  ukernel(&region);
}

void quern_run_block(const struct quern_geometry* geometry, quern_region_ukernel_fn ukernel,
                     const struct quern_region* whole, const struct quern_block* block) {
  struct quern_block part = *block;
  struct quern_range tap_rows;
  struct quern_range tap_columns;
  for (struct quern_range rows = block->rows; rows.first < rows.end; rows.first = part.rows.end) {
    part.rows = quern_next_run(&geometry->window.y, geometry->height, rows, &tap_rows);
    for (struct quern_range columns = block->columns; columns.first < columns.end;
         columns.first = part.columns.end) {
      part.columns = quern_next_run(&geometry->window.x, geometry->width, columns, &tap_columns);
      quern_run_region(geometry, ukernel, whole, &part, tap_rows, tap_columns);
    }
  }
}

struct channelwise_job {
  const struct quern_geometry* geometry;
  quern_region_ukernel_fn ukernel;
  const struct quern_region* whole;
  struct quern_block_grid grid;
};

static void run_channelwise_task(const void* context, size_t task, void* scratch) {
  (void)scratch;
  const struct channelwise_job* job = context;
  const struct quern_block block = quern_get_block(job->geometry, &job->grid, task);
  quern_run_block(job->geometry, job->ukernel, job->whole, &block);
}

void quern_run_channelwise(const struct quern_geometry* geometry, quern_region_ukernel_fn ukernel,
                           const struct quern_region* whole, const struct quern_workers* workers) {
  // Blocks are small so that their side columns find the input still in the cache.
  const size_t pixels = quern_count_output_pixels(geometry);
  const size_t cached =
      size_max(262144 / geometry->window.input_pixel_size, 6 * geometry->output_width);
  const struct channelwise_job job = {
      geometry, ukernel, whole,
      quern_make_block_grid(geometry, size_min(cached, size_divide_up(pixels, workers->count)))};
  quern_run_tasks(workers, run_channelwise_task, &job, quern_count_blocks(&job.grid));
}

enum quern_status quern_check_pooling(const struct quern_geometry* geometry, const void* input,
                                      void* output, const struct quern_threads* threads,
                                      struct quern_workers* workers) {
  const struct quern_window* window = &geometry->window;
  const struct quern_span spans[] = {
      quern_span_of_pixels(quern_input_span(input, window->input_pixel_size),
                           quern_count_input_pixels(geometry), window->input_step),
      quern_span_of_pixels(quern_output_span(output, window->output_pixel_size),
                           quern_count_output_pixels(geometry), window->output_step),
  };
  return quern_check_run(QUERN_COUNT_OF(spans), spans, 0, NULL, 0, threads, workers);
}

enum quern_status quern_run_pooling(const struct quern_window* window, size_t batch, size_t height,
                                    size_t width, quern_region_ukernel_fn ukernel,
                                    const struct quern_region* whole,
                                    const struct quern_threads* threads) {
  struct quern_geometry geometry;
  struct quern_workers workers;
  QUERN_RETURN_IF_ERROR(quern_make_geometry(window, batch, height, width, &geometry));
  QUERN_RETURN_IF_ERROR(
      quern_check_pooling(&geometry, whole->input, whole->output, threads, &workers));
  if (batch != 0) {
    quern_run_channelwise(&geometry, ukernel, whole, &workers);
  }
  return quern_status_success;
}
