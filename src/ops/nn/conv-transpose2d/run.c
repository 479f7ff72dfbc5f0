// A task is a block of outputs and a panel of channels. Each pair of a run of rows and a run of
// columns in it is one region, whose pixels are a stride apart.
#include "src/init/dispatch.h"
#include "src/ops/nn/conv-transpose2d/layer.h"
#include "src/ops/nn/conv2d/convolution.h"

struct job {
  const struct quern_conv_transpose2d* layer;
  struct quern_geometry geometry;
  const char* input;
  char* output;
  struct quern_epilogue epilogue;
  struct quern_block_grid grid;
  // In one group.
  size_t panels;
};

static struct quern_pixel_axis pixel_axis(const struct quern_window* window, size_t count,
                                          size_t inputs, size_t outputs) {
  return (struct quern_pixel_axis){count, inputs * window->input_step,
                                   outputs * window->output_step, outputs * window->addend_step};
}

// Every pixel and tap of the block's images, for one panel. The counts are left to each run.
static struct quern_region whole_region(const struct job* job, struct quern_range images,
                                        size_t group, size_t panel) {
  const struct quern_conv_transpose2d* layer = job->layer;
  const struct quern_window* window = &layer->window;
  const struct quern_weights* weights = &layer->weights;
  const struct quern_geometry* g = &job->geometry;
  const struct quern_range channels = range_part(weights->channels, weights->panel_channels, panel);
  const size_t tap_size = quern_transposed_tap_size(weights, range_count(channels));
  const size_t channel = group * weights->channels + channels.first;
  struct quern_region region = {
      .images = pixel_axis(window, range_count(images), g->height * g->width,
                           g->output_height * g->output_width),
      .rows = pixel_axis(window, 0, g->width, window->y.stride * g->output_width),
      .columns = pixel_axis(window, 0, 1, window->x.stride),
      .tap_rows = {0, layer->y.input_step * g->width * window->input_step,
                   window->x.kernel * tap_size},
      .tap_columns = {0, layer->x.input_step * window->input_step, tap_size},
      .channels = range_count(channels),
      .weights =
          (const char*)weights->packed + group * weights->group_size + panel * weights->panel_size,
      .epilogue = job->epilogue,
      .depth = weights->depth,
      .panel_channels = weights->panel_channels,
      .panel_step = weights->panel_size,
  };
  region.input =
      job->input + images.first * region.images.input_step + group * weights->depth * sizeof(float);
  region.output = job->output + images.first * region.images.output_step + channel * sizeof(float);
  quern_advance_epilogue(&region.epilogue, channel,
                         images.first * region.images.addend_step + channel * sizeof(float));
  return region;
}

static void run_region(const struct job* job, const struct quern_region* whole,
                       const struct quern_phase_run* y, const struct quern_phase_run* x) {
  const struct quern_window* window = &job->layer->window;
  struct quern_region region = *whole;
  region.rows.count = y->count;
  region.columns.count = x->count;
  if (y->tap_count != 0 && x->tap_count != 0) {
    region.tap_rows.count = y->tap_count;
    region.tap_columns.count = x->tap_count;
    region.input = (const char*)whole->input + y->input * whole->rows.input_step +
                   x->input * whole->columns.input_step;
    region.weights = (const char*)whole->weights + y->tap * whole->tap_rows.weight_step +
                     x->tap * whole->tap_columns.weight_step;
  }
  const size_t pixel = y->output * job->geometry.output_width + x->output;
  region.output = (char*)whole->output + pixel * window->output_step;
  quern_advance_epilogue(&region.epilogue, 0, pixel * window->addend_step);
  job->layer->ukernel(&region);
}

// Goes through the runs of some outputs, a phase at a time.
struct walk {
  const struct quern_phases* phases;
  size_t inputs;
  struct quern_range outputs;
  size_t phase, next;
};

static bool next_run(struct walk* walk, struct quern_phase_run* run) {
  const size_t stride = walk->phases->axis.stride, count = range_count(walk->outputs);
  if (walk->next >= count) {
    walk->next = ++walk->phase;
    if (walk->phase >= size_min(stride, count)) {
      return false;
    }
  }
  *run = quern_next_phase_run(
      walk->phases, walk->inputs,
      (struct quern_range){walk->outputs.first + walk->next, walk->outputs.end});
  walk->next += run->count * stride;
  return true;
}

static void run_task(const void* context, size_t task, void* scratch) {
  (void)scratch;
  const struct job* job = context;
  const struct quern_conv_transpose2d* layer = job->layer;
  const size_t strip = task / job->panels, groups = layer->weights.groups;
  const struct quern_block block = quern_get_block(&job->geometry, &job->grid, strip / groups);
  const struct quern_region whole =
      whole_region(job, block.images, strip % groups, task % job->panels);
  struct quern_phase_run y, x;
  for (struct walk down = {&layer->y, job->geometry.height, block.rows, 0, 0};
       next_run(&down, &y);) {
    for (struct walk across = {&layer->x, job->geometry.width, block.columns, 0, 0};
         next_run(&across, &x);) {
      run_region(job, &whole, &y, &x);
    }
  }
}

// Blocks are planned for the pixels of one phase, and then hold as many of every phase.
static struct quern_block_grid plan_blocks(const struct job* job, size_t threads) {
  const struct quern_window* window = &job->layer->window;
  struct quern_geometry phase = job->geometry;
  phase.output_height = size_divide_up(phase.output_height, window->y.stride);
  phase.output_width = size_divide_up(phase.output_width, window->x.stride);
  // The input stays in L2 while the panels and the phases pass over it.
  const size_t cached = size_max(quern_get_cpu()->l2_size / 4 / window->input_pixel_size, 96);
  const size_t blocks =
      threads > 1 ? size_divide_up(4 * threads, job->panels * job->layer->weights.groups) : 1;
  struct quern_block_grid grid = quern_make_block_grid(
      &phase, size_min(cached, size_divide_up(quern_count_output_pixels(&phase), blocks)));
  grid.rows *= window->y.stride;
  grid.columns *= window->x.stride;
  return grid;
}

static enum quern_status measure(const struct quern_conv_transpose2d* op, size_t batch,
                                 size_t height, size_t width, struct quern_geometry* g) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  *g = (struct quern_geometry){op->window, batch, height, width, 0, 0};
  QUERN_RETURN_IF_ERROR(quern_count_phased_outputs(&op->y, height, &g->output_height));
  QUERN_RETURN_IF_ERROR(quern_count_phased_outputs(&op->x, width, &g->output_width));
  return batch <= QUERN_MAX_NN_DIMENSION ? quern_check_tensor_sizes(g) : quern_status_size_overflow;
}

enum quern_status quern_get_conv_transpose2d_output_size(const struct quern_conv_transpose2d* op,
                                                         size_t height, size_t width,
                                                         size_t* output_height,
                                                         size_t* output_width) {
  if (output_height == NULL || output_width == NULL) {
    return quern_status_null_pointer;
  }
  struct quern_geometry geometry;
  QUERN_RETURN_IF_ERROR(measure(op, 1, height, width, &geometry));
  *output_height = geometry.output_height;
  *output_width = geometry.output_width;
  return quern_status_success;
}

enum quern_status quern_get_conv_transpose2d_workspace_size(const struct quern_conv_transpose2d* op,
                                                            size_t batch, size_t height,
                                                            size_t width, size_t thread_count,
                                                            size_t* workspace_size) {
  struct quern_geometry geometry;
  QUERN_RETURN_IF_ERROR(measure(op, batch, height, width, &geometry));
  return quern_size_workspace(0, thread_count, workspace_size);
}

enum quern_status quern_run_conv_transpose2d(const struct quern_conv_transpose2d* op, size_t batch,
                                             size_t height, size_t width, const float* input,
                                             const float* residual, float* output, void* workspace,
                                             size_t workspace_size,
                                             const struct quern_threads* threads) {
  struct job job = {.layer = op, .input = (const char*)input, .output = (char*)output};
  QUERN_RETURN_IF_ERROR(measure(op, batch, height, width, &job.geometry));
  struct quern_workers workers;
  QUERN_RETURN_IF_ERROR(quern_check_convolution_run(&job.geometry, input, residual, output, 0,
                                                    workspace, workspace_size, threads, &workers));
  if (batch != 0) {
    job.epilogue = op->epilogue;
    job.epilogue.addend = residual;
    job.panels = size_divide_up(op->weights.channels, op->weights.panel_channels);
    job.grid = plan_blocks(&job, workers.count);
    quern_run_tasks(&workers, run_task, &job,
                    quern_count_blocks(&job.grid) * op->weights.groups * job.panels);
  }
  return quern_status_success;
}
