// Resamples whole clips.
#include "src/ops/audio/resample.h"

#include "src/ops/common/buffers.h"
#include "src/ops/common/parallel.h"

// A task takes about this many samples at the higher rate, so that a copy of them stays in L1.
enum { task_samples = 4096 };

enum quern_status quern_get_resample_output_length(const struct quern_resample* op, size_t length,
                                                   size_t* output_length) {
  if (op == NULL || output_length == NULL) {
    return quern_status_null_pointer;
  }
  if (!resample_length_fits(op, length)) {
    return quern_status_size_overflow;
  }
  const uint64_t count = resample_outputs_before(op, length * op->up, 0);
  if (!resample_outputs_fit(op, count)) {
    return quern_status_size_overflow;
  }
  *output_length = (size_t)count;
  return quern_status_success;
}

struct job {
  const struct quern_resample* op;
  size_t length;
  size_t output_length;
  size_t task_outputs;
  size_t tasks_per_signal;
  size_t scratch_size;
  const char* input;
  float* output;
};

// A task's scratch starts with a copy of its windows, and the filter's follows.
static struct quern_resample_scratch carve(const struct job* job, struct quern_scratch* memory) {
  const struct quern_resample* op = job->op;
  const uint64_t outputs = size_min(job->task_outputs, job->output_length);
  quern_carve(memory, op->taps + (size_t)(outputs * op->down / op->up), sizeof(float));
  return quern_carve_resample_scratch(op, memory);
}

static enum quern_status plan_job(const struct quern_resample* op, size_t batch, size_t length,
                                  struct job* job) {
  *job = (struct job){.op = op, .length = length};
  QUERN_RETURN_IF_ERROR(quern_get_resample_output_length(op, length, &job->output_length));
  if (!resample_length_fits(op, size_mul(batch, length)) ||
      !resample_outputs_fit(op, size_mul(batch, job->output_length))) {
    return quern_status_size_overflow;
  }
  const size_t outputs = (size_t)(task_samples * op->up / size_max(op->up, op->down));
  job->task_outputs = size_round_up(outputs, size_max(op->group, QUERN_POLYPHASE_MIN_PERIOD));
  job->tasks_per_signal = size_divide_up(job->output_length, job->task_outputs);
  if (batch != 0 && length != 0) {
    struct quern_scratch measured = {0};
    carve(job, &measured);
    job->scratch_size = measured.size;
  }
  return quern_status_success;
}

enum quern_status quern_get_resample_workspace_size(const struct quern_resample* op, size_t batch,
                                                    size_t length, size_t thread_count,
                                                    size_t* workspace_size) {
  struct job job;
  QUERN_RETURN_IF_ERROR(plan_job(op, batch, length, &job));
  return quern_size_workspace(job.scratch_size, thread_count, workspace_size);
}

static void resample_task(const void* context, size_t task, void* memory) {
  const struct job* job = context;
  const struct quern_resample* op = job->op;
  const struct quern_resample_scratch scratch =
      carve(job, &(struct quern_scratch){.memory = memory});
  const size_t signal = task / job->tasks_per_signal;
  const size_t first = task % job->tasks_per_signal * job->task_outputs;
  const size_t count = size_min(job->task_outputs, job->output_length - first);

  // The windows span zeros before the signal, samples of it, and zeros after it.
  const size_t first_end = (size_t)resample_window_end(op, first);
  const size_t end = (size_t)resample_window_end(op, first + count - 1);
  const size_t start = size_sub(first_end, op->taps);
  const size_t before = size_sub(op->taps, first_end);
  const size_t inside = size_min(end, job->length) - start;
  const size_t after = size_sub(end, job->length);
  const void* input = job->input + (signal * job->length + start) * op->frame_size;
  float* output = job->output + (signal * job->output_length + first) * op->output_channels;

  if (op->sample_type == quern_type_f32 && op->channels == 1 && before + after == 0) {
    quern_resample_outputs(op, first, count, input, output, &scratch);
    return;
  }
  float* samples = memory;
  memset(samples, 0, before * sizeof(float));
  memset(samples + before + inside, 0, after * sizeof(float));
  for (size_t channel = 0; channel < op->output_channels; channel++) {
    quern_read_resample_channel(op, channel, inside, input, samples + before);
    quern_resample_outputs(op, first, count, samples, output + channel, &scratch);
  }
}

enum quern_status quern_run_typed_resample(const struct quern_resample* op, size_t batch,
                                           size_t length, const void* input, float* output,
                                           void* workspace, size_t workspace_size,
                                           const struct quern_threads* threads) {
  struct job job;
  QUERN_RETURN_IF_ERROR(plan_job(op, batch, length, &job));
  const struct quern_span spans[] = {
      quern_input_span(input, batch * length * op->frame_size),
      quern_output_span(output, batch * job.output_length * op->output_channels * sizeof(float)),
  };
  struct quern_workers workers;
  QUERN_RETURN_IF_ERROR(quern_check_run(QUERN_COUNT_OF(spans), spans, job.scratch_size, workspace,
                                        workspace_size, threads, &workers));
  job.input = input;
  job.output = output;
  quern_run_tasks(&workers, resample_task, &job, batch * job.tasks_per_signal);
  return quern_status_success;
}

enum quern_status quern_run_resample(const struct quern_resample* op, size_t batch, size_t length,
                                     const float* input, float* output, void* workspace,
                                     size_t workspace_size, const struct quern_threads* threads) {
  if (op != NULL && op->sample_type != quern_type_f32) {
    return quern_status_invalid_type;
  }
  return quern_run_typed_resample(op, batch, length, input, output, workspace, workspace_size,
                                  threads);
}
