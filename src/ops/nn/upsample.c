// Bilinear widens each input row that it needs once, into the workspace, and blends pairs of those.
#include "quern/upsample.h"

#include <float.h>
#include <math.h>

#include "src/base/memory.h"
#include "src/ops/common/arguments.h"
#include "src/ops/nn/row-map.h"
#include "src/ops/nn/strided-rows.h"
#include "src/ukernels/channelwise/f32_interpolate/interpolate.h"

struct quern_upsample2d {
  struct quern_upsample2d_options options;
  const struct quern_f32_interpolate_config* kernels;
};

static enum quern_status check_side(size_t size, double scale) {
  if (!(scale >= 0 && scale <= DBL_MAX)) {
    return quern_status_invalid_scale;
  }
  if (size == 0 && scale == 0) {
    return quern_status_invalid_shape;
  }
  return size > QUERN_MAX_NN_DIMENSION ? quern_status_size_overflow : quern_status_success;
}

enum quern_status quern_create_upsample2d(const struct quern_upsample2d_options* options,
                                          struct quern_upsample2d** op) {
  struct quern_upsample2d_options o = quern_default_upsample2d_options();
  QUERN_RETURN_IF_ERROR(quern_read_options(
      options, QUERN_SIZE_THROUGH(struct quern_upsample2d_options, rounding), &o, sizeof o));
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  if (o.channels == 0) {
    return quern_status_invalid_channels;
  }
  o.input_pixel_stride = o.input_pixel_stride != 0 ? o.input_pixel_stride : o.channels;
  o.output_pixel_stride = o.output_pixel_stride != 0 ? o.output_pixel_stride : o.channels;
  if (size_min(o.input_pixel_stride, o.output_pixel_stride) < o.channels) {
    return quern_status_invalid_stride;
  }
  if (size_max(o.input_pixel_stride, o.output_pixel_stride) > QUERN_MAX_NN_DIMENSION) {
    return quern_status_size_overflow;
  }
  QUERN_RETURN_IF_ERROR(check_side(o.output_height, o.scale_height));
  QUERN_RETURN_IF_ERROR(check_side(o.output_width, o.scale_width));
  if ((unsigned)o.mode > quern_upsample_mode_bilinear ||
      (unsigned)o.coordinates > quern_upsample_coordinates_half_pixel_symmetric ||
      (unsigned)o.rounding > quern_upsample_rounding_half_up) {
    return quern_status_invalid_enum;
  }
  struct quern_upsample2d* created = quern_allocate(1, sizeof *created);
  if (created == NULL) {
    return quern_status_out_of_memory;
  }
  *created = (struct quern_upsample2d){o, quern_get_f32_interpolate_config()};
  *op = created;
  return quern_status_success;
}

void quern_delete_upsample2d(struct quern_upsample2d* op) { quern_free(op); }

struct axis {
  size_t inputs, outputs;
  // The scale is outputs_per/inputs_per. Dividing last keeps whole positions, and ties, exact.
  double inputs_per, outputs_per;
};

struct job {
  const struct quern_upsample2d* op;
  struct axis y, x;
  const float* input;
  float* output;
  // The output's, through the whole batch.
  size_t rows, task_rows;
};

static enum quern_status size_axis(size_t inputs, size_t size, double scale, struct axis* axis) {
  if (inputs == 0) {
    return quern_status_invalid_shape;
  }
  const double outputs = size != 0 ? (double)size : floor((double)inputs * scale);
  if (inputs > QUERN_MAX_NN_DIMENSION || outputs > QUERN_MAX_NN_DIMENSION) {
    return quern_status_size_overflow;
  }
  *axis = (struct axis){inputs, (size_t)outputs, scale != 0 ? 1 : (double)inputs,
                        scale != 0 ? scale : outputs};
  return axis->outputs == 0 ? quern_status_input_too_small : quern_status_success;
}

static enum quern_status start_job(const struct quern_upsample2d* op, size_t height, size_t width,
                                   struct job* job) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  const struct quern_upsample2d_options* o = &op->options;
  *job = (struct job){.op = op};
  QUERN_RETURN_IF_ERROR(size_axis(height, o->output_height, o->scale_height, &job->y));
  return size_axis(width, o->output_width, o->scale_width, &job->x);
}

static double position_of(const struct quern_upsample2d_options* o, const struct axis* axis,
                          size_t index) {
  const double i = (double)index;
  const double n = (double)axis->inputs;
  const double m = (double)axis->outputs;
  const double half_pixel = (i + 0.5) * axis->inputs_per / axis->outputs_per - 0.5;
  switch (o->coordinates) {
    case quern_upsample_coordinates_pytorch: {
      const float step = (float)(axis->inputs_per / axis->outputs_per);
      const bool is_asymmetric =
          o->mode == quern_upsample_mode_nearest && o->rounding == quern_upsample_rounding_floor;
      return is_asymmetric ? (float)i * step : ((float)i + 0.5f) * step - 0.5f;
    }
    case quern_upsample_coordinates_align_corners:
      return m > 1 ? i * (n - 1) / (m - 1) : 0;
    case quern_upsample_coordinates_asymmetric:
      return i * axis->inputs_per / axis->outputs_per;
    case quern_upsample_coordinates_pytorch_half_pixel:
      return m > 1 ? half_pixel : 0;
    case quern_upsample_coordinates_half_pixel_symmetric:
      return half_pixel + (n - m * axis->inputs_per / axis->outputs_per) / 2;
    case quern_upsample_coordinates_half_pixel:
      break;
  }
  return half_pixel;
}

// Pixels are `stride` elements apart.
static struct quern_neighbours neighbours_of(const struct quern_upsample2d_options* o,
                                             const struct axis* axis, size_t index, size_t stride) {
  const double last = (double)(axis->inputs - 1);
  double position = position_of(o, axis, index);
  // An absurd scale may give NaN, which also moves to the first pixel.
  position = position > 0 ? (position < last ? position : last) : 0;
  size_t first = (size_t)position;
  const double fraction = position - (double)first;
  const size_t second = first + (fraction > 0);
  if (o->mode == quern_upsample_mode_nearest) {
    const bool rounds_up[] = {[quern_upsample_rounding_floor] = false,
                              [quern_upsample_rounding_ceil] = true,
                              [quern_upsample_rounding_half_down] = (fraction > 0.5),
                              [quern_upsample_rounding_half_up] = (fraction >= 0.5)};
    first = rounds_up[o->rounding] ? second : first;
  }
  return (struct quern_neighbours){first * stride, second * stride, (float)(1 - fraction),
                                   (float)fraction};
}

// A thread's scratch holds two widened rows, this many floats apart, and then the columns'
// neighbours.
static size_t widened_stride(const struct job* job) {
  const struct quern_upsample2d_options* o = &job->op->options;
  const size_t row =
      o->mode == quern_upsample_mode_bilinear ? size_mul(job->x.outputs, o->channels) : 0;
  return size_round_up(row, QUERN_CACHE_LINE / sizeof(float));
}

static size_t scratch_size(const struct job* job) {
  return size_add(size_mul(widened_stride(job), 2 * sizeof(float)),
                  size_mul(job->x.outputs, sizeof(struct quern_neighbours)));
}

struct scratch {
  float* rows;
  size_t row_stride;
  struct quern_neighbours* columns;
};

// Input row r goes in place r % 2, so that neighbours never share one. `held` says what each has.
static size_t widen(const struct job* job, const struct scratch* scratch, size_t row,
                    size_t held[2]) {
  const struct quern_upsample2d_options* o = &job->op->options;
  const size_t offset = row % 2 * scratch->row_stride;
  if (held[row % 2] != row) {
    held[row % 2] = row;
    job->op->kernels->blend(job->x.outputs, o->channels,
                            job->input + row * job->x.inputs * o->input_pixel_stride,
                            scratch->columns, scratch->rows + offset, o->channels);
  }
  return offset;
}

static void run_task(const void* context, size_t task, void* memory) {
  const struct job* job = context;
  const struct quern_upsample2d_options* o = &job->op->options;
  const struct quern_f32_interpolate_config* kernels = job->op->kernels;
  const size_t stride = widened_stride(job);
  const struct scratch scratch = {memory, stride, (void*)((float*)memory + 2 * stride)};
  const size_t width = job->x.outputs;
  for (size_t x = 0; x < width; x++) {
    scratch.columns[x] = neighbours_of(o, &job->x, x, o->input_pixel_stride);
  }
  const bool is_dense = o->output_pixel_stride == o->channels;
  const size_t run = is_dense ? width * o->channels : o->channels;
  size_t held[] = {SIZE_MAX, SIZE_MAX};
  const size_t end = size_min((task + 1) * job->task_rows, job->rows);
  for (size_t row = task * job->task_rows; row < end; row++) {
    const size_t top = row / job->y.outputs * job->y.inputs;
    struct quern_neighbours n = neighbours_of(o, &job->y, row % job->y.outputs, 1);
    float* output = job->output + row * width * o->output_pixel_stride;
    if (o->mode == quern_upsample_mode_bilinear) {
      n.first = widen(job, &scratch, top + n.first, held);
      n.second = widen(job, &scratch, top + n.second, held);
      for (size_t x = 0; x < (is_dense ? 1 : width); x++) {
        kernels->blend(1, run, scratch.rows + x * run, &n, output + x * o->output_pixel_stride, 0);
      }
    } else if (is_dense && held[0] == top + n.first) {
      memcpy(output, output - run, run * sizeof(float));
    } else {
      held[0] = top + n.first;
      kernels->pick(width, o->channels,
                    job->input + held[0] * job->x.inputs * o->input_pixel_stride, scratch.columns,
                    output, o->output_pixel_stride);
    }
  }
}

enum quern_status quern_get_upsample2d_output_size(const struct quern_upsample2d* op, size_t height,
                                                   size_t width, size_t* output_height,
                                                   size_t* output_width) {
  if (output_height == NULL || output_width == NULL) {
    return quern_status_null_pointer;
  }
  struct job job;
  QUERN_RETURN_IF_ERROR(start_job(op, height, width, &job));
  *output_height = job.y.outputs;
  *output_width = job.x.outputs;
  return quern_status_success;
}

enum quern_status quern_get_upsample2d_workspace_size(const struct quern_upsample2d* op,
                                                      size_t batch, size_t height, size_t width,
                                                      size_t thread_count, size_t* workspace_size) {
  (void)batch;
  struct job job;
  QUERN_RETURN_IF_ERROR(start_job(op, height, width, &job));
  return quern_size_workspace(scratch_size(&job), thread_count, workspace_size);
}

enum quern_status quern_run_upsample2d(const struct quern_upsample2d* op, size_t batch,
                                       size_t height, size_t width, const float* input,
                                       float* output, void* workspace, size_t workspace_size,
                                       const struct quern_threads* threads) {
  struct job job;
  QUERN_RETURN_IF_ERROR(start_job(op, height, width, &job));
  const struct quern_upsample2d_options* o = &op->options;
  job.input = input;
  job.output = output;
  job.rows = size_mul(batch, job.y.outputs);
  const struct quern_span spans[] = {
      quern_float_rows(quern_input_span(input, 0), size_mul3(batch, height, width), o->channels,
                       o->input_pixel_stride),
      quern_float_rows(quern_output_span(output, 0), size_mul(job.rows, job.x.outputs), o->channels,
                       o->output_pixel_stride),
  };
  struct quern_workers workers;
  QUERN_RETURN_IF_ERROR(quern_check_run(QUERN_COUNT_OF(spans), spans, scratch_size(&job), workspace,
                                        workspace_size, threads, &workers));
  if (batch != 0) {
    // Each task finds the columns' neighbours anew, so there are few.
    const size_t most_tasks = workers.count == 1 ? 1 : 2 * workers.count;
    job.task_rows = size_max(size_divide_up(job.rows, most_tasks),
                             QUERN_ELEMENTWISE_TASK / (job.x.outputs * o->channels));
    quern_run_tasks(&workers, run_task, &job, size_divide_up(job.rows, job.task_rows));
  }
  return quern_status_success;
}
