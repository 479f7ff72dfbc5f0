#include "quern/fft.h"

#include "src/base/memory.h"
#include "src/base/sizes.h"
#include "src/ops/audio/frame-fft.h"
#include "src/ops/common/arguments.h"
#include "src/ops/common/buffers.h"
#include "src/ops/common/parallel.h"
#include "src/ops/common/scratch.h"

enum { samples_per_task = 32768 };

// Both quern_rfft and quern_fft are one of these.
struct transform {
  struct quern_frame_fft fft;
  bool is_complex;
  size_t task_frames;
  size_t frame_floats;
  size_t spectrum_floats;
};

struct job {
  const struct transform* op;
  bool inverse;
  size_t frame_count;
  const float* input;
  size_t input_stride;
  float* output;
  size_t output_stride;
};

static void delete_transform(struct transform* op) {
  if (op != NULL) {
    quern_release_frame_fft(&op->fft);
    quern_free(op);
  }
}

static enum quern_status create_transform(size_t size, bool is_complex, struct transform** op) {
  QUERN_RETURN_IF_ERROR(quern_check_fft_size(size));
  struct transform* created = quern_allocate(1, sizeof *created);
  if (created == NULL) {
    return quern_status_out_of_memory;
  }
  const enum quern_status status = quern_init_frame_fft_with(size, is_complex, 0, &created->fft);
  if (status != quern_status_success) {
    delete_transform(created);
    return status;
  }
  created->is_complex = is_complex;
  created->task_frames =
      size_round_up(size_divide_up(samples_per_task, size), created->fft.block_frames);
  created->frame_floats = is_complex ? 2 * size : size;
  created->spectrum_floats =
      is_complex ? 2 * size : quern_spectrum_floats(size, quern_spectrum_complex);
  *op = created;
  return quern_status_success;
}

static enum quern_status get_workspace_size(const struct transform* op, size_t frame_count,
                                            size_t thread_count, size_t* workspace_size) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  if (!size_fits(size_mul(frame_count, op->spectrum_floats), sizeof(float))) {
    return quern_status_size_overflow;
  }
  return quern_size_workspace(op->fft.scratch_count * sizeof(float), thread_count, workspace_size);
}

QUERN_CHECK_INLINE void transform_block(const struct job* job, size_t first, size_t count,
                                        float* scratch) {
  const struct quern_frame_fft* fft = &job->op->fft;
  const float* input = job->input + first * job->input_stride;
  float* output = job->output + first * job->output_stride;
  if (job->op->is_complex) {
    quern_frame_fft_complex(fft, count, input, job->input_stride, job->inverse, output,
                            job->output_stride, scratch);
  } else if (job->inverse) {
    quern_frame_fft_inverse(fft, count, input, job->input_stride, NULL, output, job->output_stride,
                            scratch);
  } else {
    const struct quern_frames frames = {count, input, job->input_stride, fft->size, NULL};
    quern_frame_fft_forward(fft, &frames, quern_spectrum_complex, output, job->output_stride,
                            scratch);
  }
}

static void transform_frames(const void* context, size_t task, void* scratch) {
  const struct job* job = context;
  const struct transform* op = job->op;
  const size_t end = size_min((task + 1) * op->task_frames, job->frame_count);
  for (size_t i = task * op->task_frames; i < end; i += op->fft.block_frames) {
    transform_block(job, i, size_min(op->fft.block_frames, end - i), scratch);
  }
}

// Inlined, so that one frame has its own checks, of dense spans. They show in a short frame's time.
QUERN_CHECK_INLINE enum quern_status check_job(const struct job* job, size_t frame_count,
                                               void* workspace, size_t workspace_size,
                                               const struct quern_threads* threads,
                                               struct quern_workers* workers) {
  const struct transform* op = job->op;
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  const size_t input_length = job->inverse ? op->spectrum_floats : op->frame_floats;
  const size_t output_length = job->inverse ? op->frame_floats : op->spectrum_floats;
  if (frame_count > 1 && job->output_stride < output_length) {
    return quern_status_invalid_stride;
  }
  struct quern_span spans[] = {
      quern_input_span(job->input, input_length * sizeof(float)),
      quern_output_span(job->output, output_length * sizeof(float)),
  };
  quern_repeat_span(&spans[0], frame_count, size_mul(job->input_stride, sizeof(float)));
  quern_repeat_span(&spans[1], frame_count, size_mul(job->output_stride, sizeof(float)));
  return quern_check_run(QUERN_COUNT_OF(spans), spans, op->fft.scratch_count * sizeof(float),
                         workspace, workspace_size, threads, workers);
}

static enum quern_status run_many(struct job job, void* workspace, size_t workspace_size,
                                  const struct quern_threads* threads) {
  struct quern_workers workers;
  QUERN_RETURN_IF_ERROR(
      check_job(&job, job.frame_count, workspace, workspace_size, threads, &workers));
  quern_run_tasks(&workers, transform_frames, &job,
                  size_divide_up(job.frame_count, job.op->task_frames));
  return quern_status_success;
}

QUERN_CHECK_INLINE enum quern_status run(struct job job, void* workspace, size_t workspace_size,
                                         const struct quern_threads* threads) {
  if (job.frame_count != 1) {
    return run_many(job, workspace, workspace_size, threads);
  }
  struct quern_workers workers;
  QUERN_RETURN_IF_ERROR(check_job(&job, 1, workspace, workspace_size, threads, &workers));
  // There is no next frame to fetch.
  job.input_stride = job.output_stride = 0;
  transform_block(&job, 0, 1, (void*)workers.scratch);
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
  struct transform* created = NULL;
  QUERN_RETURN_IF_ERROR(create_transform(read.size, false, &created));
  *op = (void*)created;
  return quern_status_success;
}

enum quern_status quern_get_rfft_workspace_size(const struct quern_rfft* op, size_t frame_count,
                                                size_t thread_count, size_t* workspace_size) {
  return get_workspace_size((const void*)op, frame_count, thread_count, workspace_size);
}

enum quern_status quern_run_rfft(const struct quern_rfft* op, size_t frame_count,
                                 const float* input, size_t input_stride, float* output,
                                 size_t output_stride, void* workspace, size_t workspace_size,
                                 const struct quern_threads* threads) {
  const struct job job = {(const void*)op, false,  frame_count,  input,
                          input_stride,    output, output_stride};
  return run(job, workspace, workspace_size, threads);
}

enum quern_status quern_run_irfft(const struct quern_rfft* op, size_t frame_count,
                                  const float* input, size_t input_stride, float* output,
                                  size_t output_stride, void* workspace, size_t workspace_size,
                                  const struct quern_threads* threads) {
  const struct job job = {(const void*)op, true,   frame_count,  input,
                          input_stride,    output, output_stride};
  return run(job, workspace, workspace_size, threads);
}

void quern_delete_rfft(struct quern_rfft* op) { delete_transform((void*)op); }

enum quern_status quern_create_fft(const struct quern_fft_options* options, struct quern_fft** op) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  struct quern_fft_options read = quern_default_fft_options();
  QUERN_RETURN_IF_ERROR(quern_read_options(
      options, QUERN_SIZE_THROUGH(struct quern_fft_options, size), &read, sizeof read));
  struct transform* created = NULL;
  QUERN_RETURN_IF_ERROR(create_transform(read.size, true, &created));
  *op = (void*)created;
  return quern_status_success;
}

enum quern_status quern_get_fft_workspace_size(const struct quern_fft* op, size_t frame_count,
                                               size_t thread_count, size_t* workspace_size) {
  return get_workspace_size((const void*)op, frame_count, thread_count, workspace_size);
}

enum quern_status quern_run_fft(const struct quern_fft* op, size_t frame_count, const float* input,
                                size_t input_stride, float* output, size_t output_stride,
                                void* workspace, size_t workspace_size,
                                const struct quern_threads* threads) {
  const struct job job = {(const void*)op, false,  frame_count,  input,
                          input_stride,    output, output_stride};
  return run(job, workspace, workspace_size, threads);
}

enum quern_status quern_run_ifft(const struct quern_fft* op, size_t frame_count, const float* input,
                                 size_t input_stride, float* output, size_t output_stride,
                                 void* workspace, size_t workspace_size,
                                 const struct quern_threads* threads) {
  const struct job job = {(const void*)op, true,   frame_count,  input,
                          input_stride,    output, output_stride};
  return run(job, workspace, workspace_size, threads);
}

void quern_delete_fft(struct quern_fft* op) { delete_transform((void*)op); }
