#include "src/ops/nn/separable-maximum.h"

#include "src/ops/nn/axes.h"

enum { line_floats = 4096, most_channels = 128, most_lanes = 16, most_reach = 64 };

static size_t reach_of(const struct quern_window_axis* axis) {
  return size_add(size_mul(axis->kernel - 1, axis->dilation), 1);
}

bool quern_suits_separable_maximum(const struct quern_channelwise_config* config,
                                   const struct quern_window* window) {
  const struct quern_window_axis *y = &window->y, *x = &window->x;
  const size_t channels = window->input_pixel_size / sizeof(float);
  // Either axis may become the line's.
  const size_t reach = size_max(reach_of(y), reach_of(x));
  if (reach > most_reach || 2 * reach * size_min(channels, most_channels) > line_floats ||
      size_max(y->stride, x->stride) > 2 * reach) {
    return false;
  }
  // Windows that overlap share the first pass, and narrow pixels fill its vectors together.
  return channels < config->lanes || (y->kernel > 1 && x->kernel > x->stride);
}

struct job {
  const struct quern_channelwise_config* config;
  struct quern_box_grid grid;
  const char* input;
  char* output;
  size_t channels;
};

// A pass over one row of pixels, with one axis of taps. Pixels without gaps become one long one.
static void reduce(const struct job* job, struct quern_pixel_axis pixels, size_t channels,
                   struct quern_tap_axis taps, const void* input, void* output) {
  const size_t size = channels * sizeof(float);
  if (pixels.input_step == size && pixels.output_step == size) {
    channels *= pixels.count;
    pixels.count = 1;
  }
  // Max pooling reads no other field, and clearing them would show on short rows.
  struct quern_region region;
  region.images = region.rows = (struct quern_pixel_axis){1, 0, 0, 0};
  region.columns = pixels;
  region.tap_rows = (struct quern_tap_axis){1, 0, 0};
  region.tap_columns = taps;
  region.channels = channels;
  region.input = input;
  region.output = output;
  job->config->ukernel(&region);
}

// `is_followed` says that the next pixels in the output are this task's, and still to come.
static void reduce_line(const struct job* job, const struct quern_sliding_axis* x, size_t channels,
                        const float* line, char* output, bool is_followed) {
  const size_t size = channels * sizeof(float), lanes = job->config->lanes;
  const struct quern_tap_axis taps = {x->kernel, x->dilation * size, 0};
  struct quern_pixel_axis pixels = {0, x->stride * size, x->output_step, 0};
  // Narrow pixels are stored as whole vectors, as far as the next pixels overwrite the rest. The
  // kernel has a better way for one channel at stride 2.
  if (channels < lanes && x->stride > 1 && x->output_step == size && channels * x->stride != 2) {
    pixels.count = is_followed ? x->count : size_sub(x->count, (lanes - 1) / channels);
    reduce(job, pixels, lanes, taps, line, output);
  }
  const size_t done = pixels.count;
  pixels.count = x->count - done;
  if (pixels.count != 0) {
    reduce(job, pixels, channels, taps, line + done * x->stride * channels, output + done * size);
  }
}

static void run_channels(const struct job* job, const struct quern_box* box,
                         struct quern_range channels) {
  const struct quern_sliding_axis *y = &box->axes.y, *x = &box->axes.x;
  const size_t count = range_count(channels), first = channels.first * sizeof(float);
  const size_t width = (x->count - 1) * x->stride + (x->kernel - 1) * x->dilation + 1;
  const struct quern_range columns = quern_positions_inside(x, x->start, 1, width);
  _Alignas(64) float line[line_floats + most_lanes];
  for (size_t i = 0; i < columns.first * count; i++) {
    line[i] = -INFINITY;
  }
  for (size_t i = columns.end * count; i < width * count + most_lanes; i++) {
    line[i] = -INFINITY;
  }
  const struct quern_pixel_axis pixels = {range_count(columns), x->input_step,
                                          count * sizeof(float), 0};
  const bool rows_join =
      y->output_step == x->count * x->output_step && x->count * count >= most_lanes;
  for (size_t row = 0; row < y->count; row++) {
    const size_t top = y->start + row * y->stride;
    const struct quern_range rows = quern_positions_inside(y, top, y->dilation, y->kernel);
    const size_t offset = box->input + (top + rows.first * y->dilation) * y->input_step +
                          (x->start + columns.first) * x->input_step + first;
    const bool reads = range_count(rows) != 0 && pixels.count != 0;
    reduce(job, pixels, count,
           (struct quern_tap_axis){range_count(rows), y->dilation * y->input_step, 0},
           job->input + (reads ? offset : 0), line + columns.first * count);
    reduce_line(job, x, count, line, job->output + box->output + row * y->output_step + first,
                rows_join && row + 1 < y->count);
  }
}

static void run_task(const void* context, size_t task, void* scratch) {
  (void)scratch;
  const struct job* job = context;
  const struct quern_box box = quern_get_box(&job->grid, task);
  for (size_t part = 0; part * most_channels < job->channels; part++) {
    run_channels(job, &box, range_part(job->channels, most_channels, part));
  }
}

void quern_run_separable_maximum(const struct quern_channelwise_config* config,
                                 const struct quern_geometry* geometry, const float* input,
                                 float* output, const struct quern_workers* workers) {
  const size_t channels = geometry->window.input_pixel_size / sizeof(float);
  const size_t work = size_mul3(quern_count_output_pixels(geometry), channels, 16);
  struct job job = {config,
                    quern_make_bands(geometry, 16, quern_wanted_boxes(workers->count, work)),
                    (const char*)input, (char*)output, channels};
  const struct quern_sliding_axis* x = &job.grid.axes.x;
  const size_t held = line_floats / size_min(channels, most_channels);
  const size_t most = (held - (x->kernel - 1) * x->dilation - 1) / x->stride + 1;
  job.grid.columns = size_even_part(x->count, size_min(job.grid.columns, most));
  quern_run_tasks(workers, run_task, &job, quern_count_boxes(&job.grid));
}
