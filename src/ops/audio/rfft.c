#include "quern/fft.h"
#include "src/base/memory.h"
#include "src/base/sizes.h"
#include "src/ops/audio/frame-fft.h"
#include "src/ops/common/arguments.h"
#include "src/ops/common/buffers.h"
#include "src/ops/common/parallel.h"
#include "src/ops/common/scratch.h"

enum { samples_per_task = 32768 };

struct quern_rfft {
  struct quern_frame_fft fft;
  size_t task_frames;
  // The kernels always apply a window. These are flat.
  float* forward_window;
  float* inverse_window;
};

struct job {
  const struct quern_rfft* op;
  bool inverse;
  size_t frame_count;
  const float* input;
  size_t input_stride;
  float* output;
  size_t output_stride;
};

static enum quern_status init_rfft(size_t size, struct quern_rfft* op) {
  QUERN_RETURN_IF_ERROR(quern_init_frame_fft(size, &op->fft));
  op->task_frames = size_round_up(size_divide_up(samples_per_task, size), op->fft.block_frames);
  op->forward_window = quern_allocate_window(size);
  op->inverse_window = quern_allocate_window(size);
  if (op->forward_window == NULL || op->inverse_window == NULL) {
    return quern_status_out_of_memory;
  }
  for (size_t i = 0; i < size; i++) {
    op->forward_window[i] = 1;
    op->inverse_window[i] = 2 / (float)size;
  }
  return quern_status_success;
}

enum quern_status quern_create_rfft(const struct quern_rfft_options* options,
                                    struct quern_rfft** op) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  struct quern_rfft_options read = quern_default_rfft_options();
  QUERN_RETURN_IF_ERROR(quern_read_options(
      options, QUERN_SIZE_THROUGH(struct quern_rfft_options, size), &read, sizeof read));
  QUERN_RETURN_IF_ERROR(quern_check_fft_size(read.size));
  struct quern_rfft* created = quern_allocate(1, sizeof *created);
  if (created == NULL) {
    return quern_status_out_of_memory;
  }
  memset(created, 0, sizeof *created);
  const enum quern_status status = init_rfft(read.size, created);
  if (status == quern_status_success) {
    *op = created;
  } else {
    quern_delete_rfft(created);
  }
  return status;
}

void quern_delete_rfft(struct quern_rfft* op) {
  if (op != NULL) {
    quern_release_frame_fft(&op->fft);
    quern_free(op->forward_window);
    quern_free(op->inverse_window);
    quern_free(op);
  }
}

enum quern_status quern_get_rfft_workspace_size(const struct quern_rfft* op, size_t frame_count,
                                                size_t thread_count, size_t* workspace_size) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  if (!size_fits(size_mul(frame_count, op->fft.plan.size + 2), sizeof(float))) {
    return quern_status_size_overflow;
  }
  return quern_size_workspace(op->fft.plan.scratch_count * sizeof(float), thread_count,
                              workspace_size);
}

static void transform_frames(const void* context, size_t task, void* scratch) {
  const struct job* job = context;
  const struct quern_rfft* op = job->op;
  const struct quern_frame_fft* fft = &op->fft;
  const size_t end = size_min((task + 1) * op->task_frames, job->frame_count);
  for (size_t i = task * op->task_frames; i < end; i += fft->block_frames) {
    const size_t count = size_min(fft->block_frames, end - i);
    const float* input = job->input + i * job->input_stride;
    float* output = job->output + i * job->output_stride;
    if (job->inverse) {
      quern_frame_fft_inverse(fft, count, input, job->input_stride, op->inverse_window, output,
                              job->output_stride, scratch);
    } else {
      const struct quern_frames frames = {count, input, job->input_stride, fft->plan.size,
                                          op->forward_window};
      quern_frame_fft_forward(fft, &frames, quern_spectrum_complex, output, job->output_stride,
                              scratch);
    }
  }
}

static enum quern_status run(const struct job* job, void* workspace, size_t workspace_size,
                             const struct quern_threads* threads) {
  if (job->op == NULL) {
    return quern_status_null_pointer;
  }
  const struct quern_rfft_plan* plan = &job->op->fft.plan;
  const size_t input_length = plan->size + (job->inverse ? 2 : 0);
  const size_t output_length = plan->size + (job->inverse ? 0 : 2);
  if (job->frame_count > 1 && job->output_stride < output_length) {
    return quern_status_invalid_stride;
  }
  struct quern_span spans[] = {
      quern_input_span(job->input, input_length * sizeof(float)),
      quern_output_span(job->output, output_length * sizeof(float)),
  };
  quern_repeat_span(&spans[0], job->frame_count, size_mul(job->input_stride, sizeof(float)));
  quern_repeat_span(&spans[1], job->frame_count, size_mul(job->output_stride, sizeof(float)));
  struct quern_workers workers;
  QUERN_RETURN_IF_ERROR(quern_check_run(QUERN_COUNT_OF(spans), spans,
                                        plan->scratch_count * sizeof(float), workspace,
                                        workspace_size, threads, &workers));
  quern_run_tasks(&workers, transform_frames, job,
                  size_divide_up(job->frame_count, job->op->task_frames));
  return quern_status_success;
}

enum quern_status quern_run_rfft(const struct quern_rfft* op, size_t frame_count,
                                 const float* input, size_t input_stride, float* output,
                                 size_t output_stride, void* workspace, size_t workspace_size,
                                 const struct quern_threads* threads) {
  return run(&(struct job){op, false, frame_count, input, input_stride, output, output_stride},
             workspace, workspace_size, threads);
}

enum quern_status quern_run_irfft(const struct quern_rfft* op, size_t frame_count,
                                  const float* input, size_t input_stride, float* output,
                                  size_t output_stride, void* workspace, size_t workspace_size,
                                  const struct quern_threads* threads) {
  return run(&(struct job){op, true, frame_count, input, input_stride, output, output_stride},
             workspace, workspace_size, threads);
}
