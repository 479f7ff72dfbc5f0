// The frames of the whole batch are the rows of one matrix product, and the basis rows are its
// columns. Copying each frame out costs little beside its products, and makes channels, wide
// strides and short signals one case.
#include "quern/basis-stft.h"

#include "quern/gemm-ukernel.h"
#include "src/base/memory.h"
#include "src/base/sizes.h"
#include "src/ops/common/buffers.h"
#include "src/ops/common/parallel.h"
#include "src/ops/common/scratch.h"
#include "src/ukernels/elementwise/f32_transpose/transpose.h"
#include "src/ukernels/elementwise/f32_widen/widen.h"

// A task's frames, its sums and one panel of the basis share the L2 cache.
enum { max_block_rows = 96, max_block_columns = 512, max_slice_depth = 512 };
enum { line_floats = QUERN_CACHE_LINE / sizeof(float) };

struct quern_basis_stft {
  struct quern_basis_stft_options options;
  const struct quern_f32_gemm_config* gemm;
  const struct quern_f32_widen_config* widen;
  const struct quern_f32_transpose_config* transpose;
  size_t columns;
  size_t block_columns;
  // A frame's samples over all channels, which are multiplied a slice at a time.
  size_t depth;
  size_t slice_depth;
  // The floats from one slice's packed basis to the next.
  size_t slice_stride;
  float* packed_basis;
};

struct job {
  const struct quern_basis_stft* op;
  size_t length;
  size_t frames;
  size_t rows;
  size_t block_rows;
  size_t input_size;
  size_t output_size;
  size_t scratch_size;
  const void* input;
  char* output;
};

// An odd number of cache lines, so that the rows of a block fall in different cache sets.
static size_t row_stride(size_t count) {
  return (size_divide_up(count, line_floats) | 1) * line_floats;
}

static void read_floats(const struct quern_basis_stft* op, const void* source, size_t first,
                        size_t count, float* floats) {
  if (op->options.type == quern_type_f16) {
    op->widen->from_f16(count, (const uint16_t*)source + first, floats);
  } else {
    memcpy(floats, (const float*)source + first, count * sizeof(float));
  }
}

static enum quern_status pack_basis(struct quern_basis_stft* op, const void* basis,
                                    size_t packed_count) {
  const size_t nr = op->gemm->nr;
  op->packed_basis = quern_allocate(packed_count, sizeof(float));
  float* panel = quern_allocate(nr * op->slice_depth, sizeof(float));
  if (op->packed_basis == NULL || panel == NULL) {
    quern_free(panel);
    return quern_status_out_of_memory;
  }
  for (size_t first = 0; first < op->depth; first += op->slice_depth) {
    const size_t depth = size_min(op->slice_depth, op->depth - first);
    float* slice = op->packed_basis + first / op->slice_depth * op->slice_stride;
    for (size_t column = 0; column < op->columns; column += nr) {
      const size_t columns = size_min(nr, op->columns - column);
      for (size_t j = 0; j < columns; j++) {
        read_floats(op, basis, (column + j) * op->depth + first, depth, panel + j * depth);
      }
      op->gemm->pack(columns, depth, panel, 1, depth, slice + column * depth);
    }
  }
  quern_free(panel);
  return quern_status_success;
}

static enum quern_status check_options(const struct quern_basis_stft_options* options) {
  if (options->type != quern_type_f16 && options->type != quern_type_f32) {
    return quern_status_invalid_type;
  }
  if (options->bins == 0) {
    return quern_status_invalid_shape;
  }
  if (options->channels == 0) {
    return quern_status_invalid_channels;
  }
  if (options->window_length == 0) {
    return quern_status_invalid_window;
  }
  if (options->stride == 0) {
    return quern_status_invalid_stride;
  }
  const size_t pairs = size_mul3(options->bins, options->channels, options->window_length);
  return size_fits(pairs, 2 * sizeof(float)) ? quern_status_success : quern_status_size_overflow;
}

// The size of the fewest equal parts, of about `limit` at most, that cover `count`.
static size_t even_part(size_t count, size_t limit) {
  return size_divide_up(count, size_divide_up(count, limit));
}

enum quern_status quern_create_basis_stft(const struct quern_basis_stft_options* options,
                                          const void* basis, struct quern_basis_stft** op) {
  struct quern_basis_stft plan = {.options = quern_default_basis_stft_options()};
  QUERN_RETURN_IF_ERROR(
      quern_read_options(options, QUERN_SIZE_THROUGH(struct quern_basis_stft_options, stride),
                         &plan.options, sizeof plan.options));
  QUERN_RETURN_IF_ERROR(check_options(&plan.options));
  if (basis == NULL || op == NULL) {
    return quern_status_null_pointer;
  }
  plan.gemm = quern_get_f32_gemm_config();
  plan.widen = quern_get_f32_widen_config();
  plan.transpose = quern_get_f32_transpose_config();
  plan.columns = 2 * plan.options.bins;
  plan.block_columns = size_round_up(even_part(plan.columns, max_block_columns), plan.gemm->nr);
  plan.depth = plan.options.channels * plan.options.window_length;
  plan.slice_depth = even_part(plan.depth, max_slice_depth);
  plan.slice_stride =
      size_round_up(plan.gemm->packed_count(plan.columns, plan.slice_depth), line_floats);
  const size_t packed_count =
      size_mul(size_divide_up(plan.depth, plan.slice_depth), plan.slice_stride);
  if (!size_fits(packed_count, sizeof(float))) {
    return quern_status_size_overflow;
  }

  struct quern_basis_stft* created = quern_allocate(1, sizeof plan);
  if (created == NULL) {
    return quern_status_out_of_memory;
  }
  *created = plan;
  const enum quern_status status = pack_basis(created, basis, packed_count);
  if (status != quern_status_success) {
    quern_delete_basis_stft(created);
    return status;
  }
  *op = created;
  return quern_status_success;
}

void quern_delete_basis_stft(struct quern_basis_stft* op) {
  if (op != NULL) {
    quern_free(op->packed_basis);
    quern_free(op);
  }
}

enum quern_status quern_get_basis_stft_output_frames(const struct quern_basis_stft* op,
                                                     size_t length, size_t* frame_count) {
  if (op == NULL || frame_count == NULL) {
    return quern_status_null_pointer;
  }
  if (length < op->options.window_length) {
    return quern_status_input_too_small;
  }
  *frame_count = (length - op->options.window_length) / op->options.stride + 1;
  return quern_status_success;
}

static enum quern_status plan_job(const struct quern_basis_stft* op, size_t batch, size_t length,
                                  struct job* job) {
  *job = (struct job){.op = op, .length = length};
  QUERN_RETURN_IF_ERROR(quern_get_basis_stft_output_frames(op, length, &job->frames));
  const size_t element_size = size_of_type(op->options.type);
  job->rows = size_mul(batch, job->frames);
  job->input_size = size_mul(size_mul3(batch, op->options.channels, length), element_size);
  job->output_size = size_mul3(job->rows, op->columns, element_size);
  if (!size_fits(job->input_size, 1) || !size_fits(job->output_size, 1)) {
    return quern_status_size_overflow;
  }
  job->scratch_size = size_min(job->rows, max_block_rows) * sizeof(float) *
                      (row_stride(op->slice_depth) + row_stride(op->block_columns));
  return quern_status_success;
}

enum quern_status quern_get_basis_stft_workspace_size(const struct quern_basis_stft* op,
                                                      size_t batch, size_t length,
                                                      size_t thread_count, size_t* workspace_size) {
  struct job job;
  QUERN_RETURN_IF_ERROR(plan_job(op, batch, length, &job));
  return quern_size_workspace(job.scratch_size, thread_count, workspace_size);
}

// A frame of the batch. Counting on is cheaper than dividing for each.
struct place {
  size_t signal;
  size_t frame;
};

static struct place advance(const struct job* job, struct place place, size_t frames) {
  place.frame += frames;
  return place.frame < job->frames ? place : (struct place){place.signal + 1, 0};
}

// Copies samples `first` to `first + depth` of each frame, counted over its channels.
static void gather_frames(const struct job* job, struct place place, size_t rows, size_t first,
                          size_t depth, float* floats, size_t stride) {
  const struct quern_basis_stft_options* options = &job->op->options;
  const size_t first_channel = first / options->window_length;
  const size_t first_tap = first % options->window_length;
  for (size_t i = 0; i < rows; i++, place = advance(job, place, 1)) {
    size_t start = (place.signal * options->channels + first_channel) * job->length +
                   place.frame * options->stride;
    for (size_t done = 0, k = first_tap; done < depth; k = 0, start += job->length) {
      const size_t count = size_min(depth - done, options->window_length - k);
      read_floats(job->op, job->input, start + k, count, floats + i * stride + done);
      done += count;
    }
  }
}

static void compute_block(const void* context, size_t task, void* scratch) {
  const struct job* job = context;
  const struct quern_basis_stft* op = job->op;
  const size_t row_blocks = size_divide_up(job->rows, job->block_rows);
  const size_t row = task % row_blocks * job->block_rows;
  const size_t column = task / row_blocks * op->block_columns;
  const size_t rows = size_min(job->block_rows, job->rows - row);
  const size_t columns = size_min(op->block_columns, op->columns - column);
  const size_t frame_stride = row_stride(op->slice_depth);
  const size_t sum_stride = row_stride(op->block_columns);
  struct place place = {row / job->frames, row % job->frames};
  float* frames = scratch;
  float* sums = frames + rows * frame_stride;

  struct quern_f32_gemm_epilogue accumulate = quern_default_f32_gemm_epilogue();
  accumulate.addend = sums;
  accumulate.addend_stride = sum_stride;
  for (size_t first = 0; first < op->depth; first += op->slice_depth) {
    const size_t depth = size_min(op->slice_depth, op->depth - first);
    gather_frames(job, place, rows, first, depth, frames, frame_stride);
    const float* slice = op->packed_basis + first / op->slice_depth * op->slice_stride;
    op->gemm->ukernel(rows, columns, depth, frames, frame_stride, slice + column * depth, sums,
                      sum_stride, first == 0 ? NULL : &accumulate);
  }

  for (size_t i = 0; i < rows;) {
    const size_t count = size_min(rows - i, job->frames - place.frame);
    const size_t index = (place.signal * op->columns + column) * job->frames + place.frame;
    op->transpose->ukernel(count, columns, sums + i * sum_stride, sum_stride,
                           job->output + index * size_of_type(op->options.type), job->frames,
                           op->options.type == quern_type_f16);
    i += count;
    place = advance(job, place, count);
  }
}

enum quern_status quern_run_basis_stft(const struct quern_basis_stft* op, size_t batch,
                                       size_t length, const void* input, void* output,
                                       void* workspace, size_t workspace_size,
                                       const struct quern_threads* threads) {
  struct job job;
  QUERN_RETURN_IF_ERROR(plan_job(op, batch, length, &job));
  const struct quern_span spans[] = {
      quern_input_span(input, job.input_size),
      quern_output_span(output, job.output_size),
  };
  struct quern_workers workers;
  QUERN_RETURN_IF_ERROR(quern_check_run(QUERN_COUNT_OF(spans), spans, job.scratch_size, workspace,
                                        workspace_size, threads, &workers));
  if (batch == 0) {
    return quern_status_success;
  }
  job.input = input;
  job.output = output;
  const size_t share = size_round_up(size_divide_up(job.rows, workers.count), line_floats);
  job.block_rows = size_min(share, max_block_rows);
  quern_run_tasks(
      &workers, compute_block, &job,
      size_divide_up(job.rows, job.block_rows) * size_divide_up(op->columns, op->block_columns));
  return quern_status_success;
}
