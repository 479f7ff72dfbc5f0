// Direct convolution for groups whose outputs are too few to fill a vector. A box of the input is
// transposed into a plane for each channel, with its padding, so that vectors can run along the
// image. The rows of a plane follow each other as one line, and the sums between them are dropped.
// With a stride, a channel has a plane for each phase. All this lies on the stack, in L1.
#include "src/ukernels/matmul/f32_planar/planar.h"
#include "src/ops/nn/axes.h"
#include "src/ops/nn/conv2d/cost.h"
#include "src/ops/nn/conv2d/driver.h"
#include "src/ukernels/elementwise/f32_transpose/transpose.h"

enum { pool_floats = 8192, staged_floats = 512, most_taps = 2048 };

struct plan {
  const struct quern_f32_planar_config* config;
  const struct quern_f32_transpose_config* transposer;
  size_t groups, inputs, outputs, taps;
  // The groups that are in the pool at once, and the planes of one of their input channels.
  size_t block_groups, phases;
  const float* weights;
};

static size_t count_phases(size_t kernel, size_t stride, size_t dilation) {
  return size_min(stride, size_add(size_mul(kernel - 1, dilation), 1));
}

// What a plane holds beyond its outputs.
static size_t count_halo(size_t kernel, size_t stride, size_t dilation) {
  return size_mul(kernel - 1, dilation) / stride;
}

#define WINDOW_OF(axis) (axis)->kernel, (axis)->stride, (axis)->dilation

// The pool, less what the kernel's rounding takes at the end of the inputs and of each output.
static size_t count_free_floats(const struct plan* plan) {
  return size_sub(pool_floats, (plan->block_groups * plan->outputs + 2) * plan->config->positions);
}

// Whether the pool holds `count` whole windows.
static bool holds_windows(const struct plan* plan, const struct quern_window* window,
                          size_t count) {
  const size_t planes = size_add(size_mul(plan->inputs, plan->phases), plan->outputs);
  const size_t area = size_mul(size_add(count_halo(WINDOW_OF(&window->y)), 1),
                               size_add(count_halo(WINDOW_OF(&window->x)), 1));
  return size_mul3(planes, area, count * plan->block_groups) <= count_free_floats(plan);
}

static struct plan make_plan(const struct quern_conv2d_layer* layer) {
  const struct quern_window* window = &layer->window;
  struct plan plan = {
      .config = quern_get_f32_planar_config(),
      .transposer = quern_get_f32_transpose_config(),
      .groups = layer->groups,
      .inputs = layer->group_inputs,
      .outputs = layer->group_outputs,
      .taps = quern_count_taps(layer),
      .phases = size_mul(count_phases(WINDOW_OF(&window->y)), count_phases(WINDOW_OF(&window->x))),
  };
  // The fewest groups whose channels transpose in whole vectors, if they leave the planes room.
  const size_t lanes = plan.config->lanes, either = plan.inputs | plan.outputs | lanes;
  plan.block_groups = size_min(lanes / (either & (0 - either)), plan.groups);
  while (plan.block_groups > 1 && (!holds_windows(&plan, window, 4) ||
                                   plan.block_groups * (plan.inputs + plan.outputs) > 48)) {
    plan.block_groups /= 2;
  }
  return plan;
}

static bool supports(const struct quern_conv2d_layer* layer) {
  const size_t lanes = quern_get_f32_planar_config()->lanes;
  const size_t most_outputs = layer->groups > 1 ? 2 * lanes - 1 : lanes - 1;
  if (lanes == 1 || layer->group_outputs > most_outputs || quern_count_taps(layer) > most_taps) {
    return false;
  }
  const struct plan plan = make_plan(layer);
  return holds_windows(&plan, &layer->window, 1);
}

// The boxes that fit the pool, and their planes. Steps are in floats.
struct layout {
  struct quern_box_grid grid;
  size_t pitch, plane_size, phase_step, output_step;
};

static struct layout make_layout(const struct plan* plan, const struct quern_geometry* geometry) {
  const struct quern_axes axes = quern_make_axes(geometry);
  const size_t halo_rows = count_halo(WINDOW_OF(&axes.y)), halo = count_halo(WINDOW_OF(&axes.x));
  const size_t room = count_free_floats(plan) / plan->block_groups, lanes = plan->config->lanes;
  // The floats that one column of a group's planes takes: for the halo, and for each row.
  const size_t fixed = plan->inputs * plan->phases * halo_rows;
  const size_t each = plan->inputs * plan->phases + plan->outputs;
  // Long rows transpose best, but a few are needed to share their halo.
  size_t rows = size_min(axes.y.count, 3 * halo_rows + 1);
  const size_t wanted = size_min(axes.x.count, 4 * halo + 2 * lanes) + halo;
  while (rows > 1 && room / (fixed + rows * each) < wanted) {
    rows = size_divide_up(rows, 2);
  }
  const size_t most = room / (fixed + rows * each) - halo;
  const size_t columns =
      most >= axes.x.count || most < lanes
          ? size_even_part(axes.x.count, most)
          : size_round_up(size_even_part(axes.x.count, most / lanes * lanes), lanes);
  const size_t pitch = columns + halo;
  rows = size_even_part(axes.y.count, (room / pitch - fixed) / each);
  const size_t plane_size = (rows + halo_rows) * pitch;
  return (struct layout){{geometry, axes, rows, columns},
                         pitch,
                         plane_size,
                         plan->block_groups * plan->inputs * plane_size,
                         size_round_up(rows * pitch - halo, plan->config->positions)};
}

static double cost(const struct quern_conv2d_layer* layer, const struct quern_geometry* geometry) {
  const struct plan plan = make_plan(layer);
  const struct layout layout = make_layout(&plan, geometry);
  const size_t lanes = plan.config->lanes;
  // A lone output has a load for each product, and half of those cross a cache line.
  const double product = cost_of_vector(lanes) * (plan.outputs == 1 ? 1.5 : 1.05) / (double)lanes;
  const double sums = (double)(layout.output_step * plan.outputs);
  const double moved = (double)(plan.inputs * plan.phases * layout.plane_size) + sums;
  const double lines = moved / (double)layout.pitch;
  return (double)quern_count_boxes(&layout.grid) *
         (sums * (double)(plan.inputs * plan.taps) * product + 0.45 * moved + 4 * lines + 100);
}

static size_t packed_size(const struct quern_conv2d_layer* layer) {
  return size_mul3(layer->groups * layer->group_outputs * sizeof(float), layer->group_inputs,
                   quern_count_taps(layer));
}

static void pack(const struct quern_conv2d_layer* layer, const void* weights, void* packed,
                 void* context) {
  struct plan* plan = context;
  *plan = make_plan(layer);
  plan->weights = memcpy(packed, weights, packed_size(layer));
}

struct job {
  const struct plan* plan;
  const struct quern_conv2d_job* tensors;
  struct layout layout;
  // A task is a span of groups in one box.
  size_t span_groups, spans;
  uint16_t offsets[most_taps];
};

// Transposes a part of the planes of `count` channels. `offset` is that of their first position.
static void split_part(const struct job* job, const struct quern_box* box, size_t offset,
                       struct quern_range rows, struct quern_range columns, size_t count,
                       float* planes) {
  const size_t row_step = box->axes.y.stride * box->axes.y.input_step;
  const size_t step = box->axes.x.stride * box->axes.x.input_step;
  for (size_t row = rows.first; row < rows.end && columns.first < columns.end; row++) {
    const size_t at = box->input + offset + row * row_step + columns.first * step;
    job->plan->transposer->ukernel(
        range_count(columns), count, (const float*)((const char*)job->tensors->input + at),
        step / sizeof(float), planes + row * job->layout.pitch + columns.first,
        job->layout.plane_size, false);
  }
}

// Fills the planes of some channels, but for their padding.
static void split(const struct job* job, const struct quern_box* box, struct quern_range channels,
                  float* planes) {
  const struct quern_sliding_axis *y = &box->axes.y, *x = &box->axes.x;
  const size_t count = range_count(channels), across = count_phases(WINDOW_OF(x));
  const size_t height = y->count + count_halo(WINDOW_OF(y));
  const size_t width = x->count + count_halo(WINDOW_OF(x));
  // Where the pixels have no other channels, those of a stride are one wider pixel.
  struct quern_range joined = {0, 0};
  if (across > 1 && x->input_step == count * sizeof(float)) {
    const struct quern_range first = quern_positions_inside(x, x->start, x->stride, width);
    const struct quern_range last =
        quern_positions_inside(x, x->start + across - 1, x->stride, width);
    joined = (struct quern_range){first.first, size_min(first.end, last.end)};
  }
  for (size_t phase = 0; phase < job->plan->phases; phase++, planes += job->layout.phase_step) {
    const size_t top = y->start + phase / across, left = x->start + phase % across;
    const size_t offset =
        top * y->input_step + left * x->input_step + channels.first * sizeof(float);
    const struct quern_range rows = quern_positions_inside(y, top, y->stride, height);
    struct quern_range columns = quern_positions_inside(x, left, x->stride, width);
    if (joined.first < joined.end) {
      if (left == x->start) {
        split_part(job, box, offset, rows, joined, across * count, planes);
      }
      split_part(job, box, offset, rows, (struct quern_range){columns.first, joined.first}, count,
                 planes);
      columns.first = joined.end;
    }
    split_part(job, box, offset, rows, columns, count, planes);
  }
}

// Stores the planes of some channels as pixels. `rest` is what is left of the epilogue, or NULL.
static void merge(const struct job* job, const struct quern_box* box, struct quern_range channels,
                  const float* planes, const struct quern_epilogue* rest) {
  const struct quern_sliding_axis *y = &box->axes.y, *x = &box->axes.x;
  const size_t count = range_count(channels), step = job->layout.output_step;
  const size_t run = rest != NULL ? staged_floats / count : x->count;
  float staged[staged_floats];
  for (size_t row = 0; row < y->count; row++, planes += job->layout.pitch) {
    for (size_t column = 0; column < x->count; column += run) {
      const size_t pixels = size_min(x->count - column, run);
      char* output = (char*)job->tensors->output + box->output + row * y->output_step +
                     column * x->output_step;
      job->plan->transposer->ukernel(count, pixels, planes + column, step,
                                     rest != NULL ? staged : (float*)output + channels.first,
                                     rest != NULL ? count : x->output_step / sizeof(float), false);
      if (rest != NULL) {
        const size_t addend = box->addend + row * y->addend_step + column * x->addend_step;
        rest->activate(rest, &(struct quern_sums){pixels, channels.first, channels.end, staged,
                                                  count * sizeof(float), output, x->output_step,
                                                  addend, x->addend_step});
      }
    }
  }
}

static void run_task(const void* context, size_t task, void* scratch) {
  (void)scratch;
  const struct job* job = context;
  const struct plan* plan = job->plan;
  const struct layout* layout = &job->layout;
  const struct quern_box box = quern_get_box(&layout->grid, task / job->spans);
  const struct quern_range span = range_part(plan->groups, job->span_groups, task % job->spans);
  const float* bias = job->tensors->epilogue.bias;
  struct quern_epilogue rest = job->tensors->epilogue;
  rest.bias = NULL;
  // Unless it needs the pixels' layout, the epilogue is done in the planes, in whole vectors.
  const bool needs_pixels = rest.addend != NULL || rest.slopes != NULL;
  const bool clamps = !needs_pixels && !quern_needs_activate(&rest);

  _Alignas(64) float pool[pool_floats];
  float* inputs = pool + plan->block_groups * plan->outputs * layout->output_step;
  struct quern_f32_planes planes = {
      .inputs = plan->inputs,
      .outputs = plan->outputs,
      .positions = (box.axes.y.count - 1) * layout->pitch + box.axes.x.count,
      .taps = plan->taps,
      .offsets = job->offsets,
      .input = inputs,
      .input_step = layout->plane_size,
      .min = clamps ? rest.min : -INFINITY,
      .max = clamps ? rest.max : INFINITY,
      .output = pool,
      .output_step = layout->output_step,
  };
  // Every block of groups has its padding in the same places.
  const size_t floats = plan->phases * layout->phase_step;
  memset(inputs, 0, (floats + plan->config->positions) * sizeof(float));
  for (size_t group = span.first; group < span.end; group += planes.groups) {
    planes.groups = size_min(span.end - group, plan->block_groups);
    const size_t end = group + planes.groups;
    const struct quern_range outputs = {group * plan->outputs, end * plan->outputs};
    planes.weights = plan->weights + outputs.first * plan->inputs * plan->taps;
    planes.bias = bias != NULL ? bias + outputs.first : NULL;
    split(job, &box, (struct quern_range){group * plan->inputs, end * plan->inputs}, inputs);
    plan->config->ukernel(&planes);
    if (!needs_pixels && !clamps) {
      const size_t width = size_round_up(planes.positions, plan->config->lanes);
      const size_t step = planes.output_step * sizeof(float);
      rest.activate(&rest, &(struct quern_sums){range_count(outputs), 0, width, pool, step, pool,
                                                step, 0, 0});
    }
    merge(job, &box, outputs, pool, needs_pixels ? &rest : NULL);
  }
}

static void list_offsets(const struct layout* layout, uint16_t* offsets) {
  const struct quern_sliding_axis *y = &layout->grid.axes.y, *x = &layout->grid.axes.x;
  const size_t across = count_phases(WINDOW_OF(x));
  for (size_t row = 0; row < y->kernel * y->dilation; row += y->dilation) {
    const size_t start =
        row % y->stride * across * layout->phase_step + row / y->stride * layout->pitch;
    for (size_t column = 0; column < x->kernel * x->dilation; column += x->dilation) {
      *offsets++ = (uint16_t)(start + column % x->stride * layout->phase_step + column / x->stride);
    }
  }
}

static void run(const void* context, const struct quern_conv2d_job* tensors,
                const struct quern_workers* workers) {
  const struct plan* plan = context;
  // Not cleared: the offsets are many.
  struct job job;
  job.plan = plan;
  job.tensors = tensors;
  job.layout = make_layout(plan, &tensors->geometry);
  list_offsets(&job.layout, job.offsets);
  const size_t products = size_mul3(quern_count_output_pixels(&tensors->geometry),
                                    plan->groups * plan->outputs, plan->inputs * plan->taps);
  const size_t boxes = quern_count_boxes(&job.layout.grid);
  const size_t spans = size_divide_up(quern_wanted_boxes(workers->count, products), boxes);
  job.span_groups = size_round_up(size_divide_up(plan->groups, spans), plan->block_groups);
  job.spans = size_divide_up(plan->groups, job.span_groups);
  quern_run_tasks(workers, run_task, &job, boxes * job.spans);
}

const struct quern_conv2d_driver quern_planar_driver = {
    supports, cost, sizeof(struct plan), packed_size, pack, NULL, run};
