#include "src/ops/audio/resample.h"

#include <math.h>

#include "src/base/memory.h"
#include "src/base/sizes.h"
#include "src/ops/common/buffers.h"
#include "src/ops/common/parallel.h"
#include "src/ops/common/scratch.h"

enum { task_outputs = 8192 };

// The modified Bessel function I0, by its power series in (x/2)².
static double bessel_i0(double half_x_squared) {
  double term = 1;
  double sum = 1;
  for (int k = 1; term > sum * 0x1p-53; k++) {
    term *= half_x_squared / (k * k);
    sum += term;
  }
  return sum;
}

// The filter from its centre to its end, scaled for a gain of `up`.
static void design_half_filter(const struct quern_resample* op,
                               const struct quern_resample_options* options, double* half) {
  const double step = acos(-1.0) * (double)options->zero_crossings / (double)op->reach;
  const double shape = options->kaiser_beta * options->kaiser_beta / 4;
  half[0] = bessel_i0(shape);
  double sum = half[0];
  for (size_t i = 1; i <= op->reach; i++) {
    const double x = (double)i / (double)op->reach;
    const double angle = step * (double)i;
    half[i] = sin(angle) / angle * bessel_i0(shape * (1 - x * x));
    sum += 2 * half[i];
  }
  for (size_t i = 0; i <= op->reach; i++) {
    half[i] *= (double)op->up / sum;
  }
}

static void pack_phases(const struct quern_resample* op, const double* half, float* filter,
                        float* weights) {
  const size_t taps = op->bank.taps;
  for (size_t row = 0; row < op->bank.rows; row++) {
    // The window's last sample meets the filter here, and each earlier one `up` further on.
    uint64_t at = (row * op->down + op->reach) % op->up;
    for (size_t i = taps; i-- != 0; at += op->up) {
      const uint64_t distance = at > op->reach ? at - op->reach : op->reach - at;
      filter[i] = distance <= op->reach ? (float)half[distance] : 0.0f;
    }
    op->kernel->pack(taps, op->bank.rows, row, filter, weights);
  }
}

static enum quern_status build_bank(struct quern_resample* op,
                                    const struct quern_resample_options* options) {
  struct quern_polyphase_bank* bank = &op->bank;
  const size_t repeats = size_divide_up(QUERN_POLYPHASE_MIN_PERIOD, op->up);
  op->reach = options->zero_crossings * size_max(op->up, op->down);
  bank->taps = size_max(2 * op->reach / op->up + 1, QUERN_POLYPHASE_MIN_TAPS);
  bank->period = repeats * op->up;
  bank->period_samples = repeats * op->down;
  bank->shared = op->up == 1;
  const size_t phases = bank->period + op->kernel->tile;
  bank->rows = bank->shared ? 1 : phases;

  uint32_t* starts = quern_allocate(phases, sizeof(uint32_t));
  float* weights =
      quern_allocate(bank->rows * size_round_up(bank->taps, op->kernel->lanes), sizeof(float));
  double* half = quern_allocate(op->reach + 1, sizeof(double));
  float* filter = quern_allocate(bank->taps, sizeof(float));
  bank->starts = starts;
  bank->weights = weights;
  const bool allocated = starts != NULL && weights != NULL && half != NULL && filter != NULL;
  if (allocated) {
    for (size_t phase = 0; phase < phases; phase++) {
      starts[phase] = (uint32_t)(resample_window_end(op, phase) - resample_window_end(op, 0));
    }
    design_half_filter(op, options, half);
    pack_phases(op, half, filter, weights);
  }
  quern_free(half);
  quern_free(filter);
  return allocated ? quern_status_success : quern_status_out_of_memory;
}

static size_t greatest_common_divisor(size_t a, size_t b) {
  while (b != 0) {
    const size_t rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

enum quern_status quern_create_resample(const struct quern_resample_options* options,
                                        struct quern_resample** op) {
  struct quern_resample_options settings = quern_default_resample_options();
  QUERN_RETURN_IF_ERROR(
      quern_read_options(options, QUERN_SIZE_THROUGH(struct quern_resample_options, kaiser_beta),
                         &settings, sizeof settings));
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  if (settings.input_rate == 0 || settings.output_rate == 0) {
    return quern_status_invalid_sample_rate;
  }
  const size_t divisor = greatest_common_divisor(settings.input_rate, settings.output_rate);
  const size_t up = settings.output_rate / divisor;
  const size_t down = settings.input_rate / divisor;
  if (size_max(up, down) > QUERN_MAX_RESAMPLE_TERM ||
      size_max(up, down) > size_min(up, down) * QUERN_MAX_RESAMPLE_RATIO) {
    return quern_status_invalid_sample_rate;
  }
  if (settings.zero_crossings < 1 || settings.zero_crossings > 64 ||
      !(settings.kaiser_beta >= 0 && settings.kaiser_beta <= 50)) {
    return quern_status_invalid_parameter;
  }

  struct quern_resample* created = quern_allocate(1, sizeof *created);
  if (created == NULL) {
    return quern_status_out_of_memory;
  }
  // Equal rates keep this bank, whose windows are single samples.
  *created = (struct quern_resample){.up = up,
                                     .down = down,
                                     .kernel = quern_get_f32_polyphase_config(),
                                     .bank = {.taps = 1, .period = 1, .period_samples = 1}};
  if (up != down && build_bank(created, &settings) != quern_status_success) {
    quern_delete_resample(created);
    return quern_status_out_of_memory;
  }
  *op = created;
  return quern_status_success;
}

void quern_delete_resample(struct quern_resample* op) {
  if (op != NULL) {
    quern_free((void*)op->bank.starts);
    quern_free((void*)op->bank.weights);
    quern_free(op);
  }
}

void quern_resample_outputs(const struct quern_resample* op, size_t first, size_t count,
                            const float* window, float* output) {
  if (op->up == op->down) {
    memcpy(output, window, count * sizeof(float));
  } else {
    op->kernel->ukernel(&op->bank, first % op->bank.period, count, window, output);
  }
}

enum quern_status quern_get_resample_output_length(const struct quern_resample* op, size_t length,
                                                   size_t* output_length) {
  if (op == NULL || output_length == NULL) {
    return quern_status_null_pointer;
  }
  if (!size_fits(length, sizeof(float))) {
    return quern_status_size_overflow;
  }
  const uint64_t count = resample_outputs_before(op, length * op->up, 0);
  if (count > QUERN_MAX_BUFFER_SIZE / sizeof(float)) {
    return quern_status_size_overflow;
  }
  *output_length = (size_t)count;
  return quern_status_success;
}

struct job {
  const struct quern_resample* op;
  size_t length;
  size_t output_length;
  size_t scratch_size;
  const float* input;
  float* output;
};

static enum quern_status plan_job(const struct quern_resample* op, size_t batch, size_t length,
                                  struct job* job) {
  *job = (struct job){.op = op, .length = length};
  QUERN_RETURN_IF_ERROR(quern_get_resample_output_length(op, length, &job->output_length));
  if (!size_fits(size_mul(batch, size_max(length, job->output_length)), sizeof(float))) {
    return quern_status_size_overflow;
  }
  // The windows that cross one end of the signal span less than two.
  job->scratch_size = batch == 0 || length == 0 ? 0 : 2 * op->bank.taps * sizeof(float);
  return quern_status_success;
}

enum quern_status quern_get_resample_workspace_size(const struct quern_resample* op, size_t batch,
                                                    size_t length, size_t thread_count,
                                                    size_t* workspace_size) {
  struct job job;
  QUERN_RETURN_IF_ERROR(plan_job(op, batch, length, &job));
  return quern_size_workspace(job.scratch_size, thread_count, workspace_size);
}

// Gives outputs `first` to `last` of a signal. If their windows cross an end, it pads a copy.
static void resample_range(const struct job* job, size_t signal, size_t first, size_t last,
                           float* scratch) {
  if (first == last) {
    return;
  }
  const struct quern_resample* op = job->op;
  const size_t first_end = (size_t)resample_window_end(op, first);
  const size_t end = (size_t)resample_window_end(op, last - 1);
  const size_t start = size_sub(first_end, op->bank.taps);
  const size_t before = size_sub(op->bank.taps, first_end);
  const float* window = job->input + signal * job->length + start;
  if (before != 0 || end > job->length) {
    memset(scratch, 0, (before + end - start) * sizeof(float));
    memcpy(scratch + before, window, (size_min(end, job->length) - start) * sizeof(float));
    window = scratch;
  }
  quern_resample_outputs(op, first, last - first, window,
                         job->output + signal * job->output_length + first);
}

static void resample_task(const void* context, size_t task, void* scratch) {
  const struct job* job = context;
  const struct quern_resample* op = job->op;
  const size_t tasks = size_divide_up(job->output_length, task_outputs);
  const size_t last = size_min((task % tasks + 1) * task_outputs, job->output_length);
  // The outputs that start before the signal, those inside it, and those that run past it.
  const size_t ends[] = {(size_t)resample_ready_outputs(op, op->bank.taps - 1),
                         (size_t)resample_ready_outputs(op, job->length), last};
  size_t first = task % tasks * task_outputs;
  for (size_t part = 0; part < 3; part++) {
    const size_t end = size_min(size_max(ends[part], first), last);
    resample_range(job, task / tasks, first, end, scratch);
    first = end;
  }
}

enum quern_status quern_run_resample(const struct quern_resample* op, size_t batch, size_t length,
                                     const float* input, float* output, void* workspace,
                                     size_t workspace_size, const struct quern_threads* threads) {
  struct job job;
  QUERN_RETURN_IF_ERROR(plan_job(op, batch, length, &job));
  const struct quern_span spans[] = {
      quern_input_span(input, batch * length * sizeof(float)),
      quern_output_span(output, batch * job.output_length * sizeof(float)),
  };
  struct quern_workers workers;
  QUERN_RETURN_IF_ERROR(quern_check_run(QUERN_COUNT_OF(spans), spans, job.scratch_size, workspace,
                                        workspace_size, threads, &workers));
  job.input = input;
  job.output = output;
  quern_run_tasks(&workers, resample_task, &job,
                  batch * size_divide_up(job.output_length, task_outputs));
  return quern_status_success;
}
