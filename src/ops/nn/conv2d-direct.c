// Direct convolution: a matrix product that reads the image in place, and skips taps on the
// padding.
#include "src/base/sizes.h"
#include "src/ops/nn/conv2d.h"

static size_t tap_count(const struct quern_conv2d* conv) {
  return size_mul(conv->window.y.kernel, conv->window.x.kernel);
}

static size_t panel_width(const struct quern_conv2d* conv) {
  return quern_even_panel(conv, conv->igemm->channels);
}

static size_t group_packed_count(const struct quern_conv2d* conv) {
  return size_mul3(quern_whole_vectors(conv, conv->group_outputs), tap_count(conv),
                   conv->group_inputs);
}

static size_t packed_count(const struct quern_conv2d* conv) {
  return size_mul(conv->groups, group_packed_count(conv));
}

// [group][panel of outputs][tap][input channel][the panel's outputs, padded to vectors].
static void pack(const struct quern_conv2d* conv, const float* weights) {
  const size_t taps = tap_count(conv);
  const size_t filter_size = conv->group_inputs * taps;
  float* packed = conv->weights;
  for (size_t group = 0; group < conv->groups; group++) {
    for (size_t first = 0; first < conv->group_outputs; first += panel_width(conv)) {
      const size_t count = size_min(conv->group_outputs - first, panel_width(conv));
      const size_t width = quern_whole_vectors(conv, count);
      const float* filters = weights + (group * conv->group_outputs + first) * filter_size;
      for (size_t k = 0; k < conv->group_inputs; k++) {
        for (size_t tap = 0; tap < taps; tap++) {
          float* row = packed + (tap * conv->group_inputs + k) * width;
          for (size_t j = 0; j < width; j++) {
            row[j] = j < count ? filters[j * filter_size + k * taps + tap] : 0.0f;
          }
        }
      }
      packed += filter_size * width;
    }
  }
}

struct direct_job {
  struct quern_conv2d_job tensors;
  struct quern_block_grid grid;
  size_t group_panels;
  bool by_tap;
};

// Sums into the output, one tap at a time. Each tap's weights are then read once, for all the
// pixels that see it, where cutting a small image by its borders would leave tiles of one or two
// pixels.
static void run_by_tap(const struct quern_geometry* geometry, quern_window_ukernel_fn ukernel,
                       struct quern_window_region region, const struct quern_block* block) {
  const struct quern_range none = {0, 0};
  const float min = region.min;
  const float max = region.max;
  region.min = -INFINITY;
  region.max = INFINITY;
  quern_run_region(geometry, ukernel, &region, block, none, none);
  region.bias = NULL;
  region.addend = region.output;
  struct quern_block part = *block;
  for (size_t y = 0; y < geometry->window.y.kernel; y++) {
    part.rows = quern_outputs_of_tap(&geometry->window.y, geometry->height, y, block->rows);
    for (size_t x = 0; x < geometry->window.x.kernel; x++) {
      part.columns = quern_outputs_of_tap(&geometry->window.x, geometry->width, x, block->columns);
      quern_run_region(geometry, ukernel, &region, &part, (struct quern_range){y, y + 1},
                       (struct quern_range){x, x + 1});
    }
  }
  if (min != -INFINITY || max != INFINITY) {
    region.min = min;
    region.max = max;
    quern_run_region(geometry, ukernel, &region, block, none, none);
  }
}

// A task is one panel of outputs over one block of pixels.
static void run_task(const void* context, size_t task, void* scratch) {
  (void)scratch;
  const struct direct_job* job = context;
  const struct quern_conv2d_job* tensors = &job->tensors;
  const struct quern_conv2d* conv = tensors->conv;
  const size_t group = task / job->group_panels % conv->groups;
  const size_t first = task % job->group_panels * panel_width(conv);
  const size_t channel = group * conv->group_outputs + first;
  const size_t count = size_min(conv->group_outputs - first, panel_width(conv));
  const size_t tap_size = conv->group_inputs * quern_whole_vectors(conv, count);
  const struct quern_window_region region = {
      .tap_rows.weight_step = conv->window.x.kernel * tap_size,
      .tap_columns.weight_step = tap_size,
      .depth = conv->group_inputs,
      .channels = count,
      .input = tensors->input + group * conv->group_inputs,
      .weights = conv->weights + group * group_packed_count(conv) +
                 first * tap_count(conv) * conv->group_inputs,
      .bias = conv->bias != NULL ? conv->bias + channel : NULL,
      .addend = tensors->residual != NULL ? tensors->residual + channel : NULL,
      .output = tensors->output + channel,
      .min = conv->min,
      .max = conv->max,
  };
  const struct quern_block block =
      quern_get_block(&tensors->geometry, &job->grid, task / job->group_panels / conv->groups);
  if (job->by_tap) {
    run_by_tap(&tensors->geometry, conv->igemm->ukernel, region, &block);
  } else {
    quern_run_block(&tensors->geometry, conv->igemm->ukernel, &region, &block);
  }
}

static void run(const struct quern_conv2d_job* tensors, const struct quern_workers* workers) {
  const struct quern_conv2d* conv = tensors->conv;
  const struct quern_geometry* geometry = &tensors->geometry;
  const struct quern_window* window = &conv->window;
  struct direct_job job = {.tensors = *tensors};
  job.group_panels = size_divide_up(conv->group_outputs, panel_width(conv));
  const size_t panels = job.group_panels * conv->groups;

  // Going by tap costs a load and a store of the sums, which only a deep tap repays.
  const size_t image_pixels = geometry->output_height * geometry->output_width;
  const size_t panel_size =
      tap_count(conv) * conv->group_inputs * panel_width(conv) * sizeof(float);
  job.by_tap = tap_count(conv) > 1 && conv->group_inputs >= 128 &&
               (image_pixels <= 64 || panel_size > conv->l2_size / 4);

  // A block's input stays in L2 while the panels pass over it, and every thread gets a few tasks.
  const size_t read_pixels =
      size_min(window->y.stride, window->y.kernel) * size_min(window->x.stride, window->x.kernel);
  const size_t cached = conv->l2_size / 2 / (read_pixels * window->input_channels * sizeof(float));
  const size_t blocks = workers->count > 1 ? size_divide_up(4 * workers->count, panels) : 1;
  job.grid = quern_make_block_grid(
      geometry,
      size_min(size_max(cached, 96), size_divide_up(geometry->batch * image_pixels, blocks)));
  quern_run_tasks(workers, run_task, &job, quern_count_blocks(&job.grid) * panels);
}

const struct quern_conv2d_driver quern_direct_driver = {packed_count, pack, NULL, run};
