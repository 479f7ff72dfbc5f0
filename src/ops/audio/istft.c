#include <float.h>
#include <math.h>

#include "quern/stft.h"
#include "src/base/memory.h"
#include "src/base/sizes.h"
#include "src/ops/audio/frame-fft.h"
#include "src/ops/audio/framing.h"
#include "src/ops/common/arguments.h"
#include "src/ops/common/buffers.h"
#include "src/ops/common/parallel.h"
#include "src/ops/common/scratch.h"
#include "src/ukernels/elementwise/f32_vbinary/binary.h"

// The gains run on this far past a hop, so that a short hop still fills vectors.
enum { extra_gains = 256 };

struct quern_istft {
  struct quern_frame_grid grid;
  struct quern_frame_fft fft;
  const struct quern_f32_vbinary_config* binary;
  float* window;
  // Away from the clip's ends, the reciprocal of the squared windows' sum, from a frame's start.
  float* gains;
};

struct quern_istft_stream {
  const struct quern_istft* op;
  float* scratch;
  // The sums so far, from position `given` on.
  float* pending;
  size_t capacity;
  int64_t given;
  int64_t frames;
  bool ended;
};

static size_t spectrum_floats(const struct quern_istft* op) {
  return quern_spectrum_floats(op->fft.size, quern_spectrum_complex);
}

static size_t scratch_size(const struct quern_istft* op) {
  const struct quern_frame_fft* fft = &op->fft;
  return (fft->scratch_count + fft->block_frames * fft->size) * sizeof(float);
}

// The sum of the squared windows of the first `frames` frames, at a position.
static double envelope(const struct quern_istft* op, int64_t frames, int64_t position) {
  const struct quern_frame_grid* grid = &op->grid;
  const double unscale = (double)op->fft.size / 2;
  const int64_t last = position_min(quern_frames_before(grid, position + 1), frames) - 1;
  const int64_t end = position_min(grid->length, position - grid->first_start + 1);
  double sum = 0;
  for (int64_t i = position - quern_frame_start(grid, last); i < end; i += grid->hop) {
    sum += (unscale * op->window[i]) * (unscale * op->window[i]);
  }
  return sum;
}

static enum quern_status init_istft(const struct quern_stft_options* options,
                                    struct quern_istft* op) {
  QUERN_RETURN_IF_ERROR(quern_init_frame_fft(options->fft_size, &op->fft));
  op->window = quern_build_window(options, &op->grid, 2 / (double)options->fft_size);
  op->gains = quern_allocate(options->hop + extra_gains, sizeof(float));
  if (op->window == NULL || op->gains == NULL) {
    return quern_status_out_of_memory;
  }
  const int64_t steady_start = quern_frame_start(&op->grid, op->grid.length);
  double least = INFINITY;
  double most = 0;
  for (size_t i = 0; i < options->hop + extra_gains; i++) {
    const double sum = envelope(op, INT64_MAX, steady_start + (int64_t)i);
    least = fmin(least, sum);
    most = fmax(most, sum);
    op->gains[i] = (float)(1 / fmax(sum, FLT_MIN));
  }
  return least > fmax(1e-11 * most, FLT_MIN) ? quern_status_success : quern_status_invalid_window;
}

enum quern_status quern_create_istft(const struct quern_stft_options* options,
                                     struct quern_istft** op) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  struct quern_stft_options read;
  struct quern_frame_grid grid;
  QUERN_RETURN_IF_ERROR(quern_read_stft_options(options, &read));
  QUERN_RETURN_IF_ERROR(quern_plan_frames(&read, &grid));
  if (grid.hop > grid.length) {
    return quern_status_invalid_window;
  }
  struct quern_istft* created = quern_allocate(1, sizeof *created);
  if (created == NULL) {
    return quern_status_out_of_memory;
  }
  *created = (struct quern_istft){.grid = grid, .binary = quern_get_f32_vbinary_config()};
  const enum quern_status status = init_istft(&read, created);
  if (status != quern_status_success) {
    quern_delete_istft(created);
    return status;
  }
  *op = created;
  return quern_status_success;
}

void quern_delete_istft(struct quern_istft* op) {
  if (op != NULL) {
    quern_release_frame_fft(&op->fft);
    quern_free(op->window);
    quern_free(op->gains);
    quern_free(op);
  }
}

// Positions `start` to `end` of the output.
struct stretch {
  float* sums;
  int64_t start;
  int64_t end;
};

// Adds what frames `first` to `end`, which start at `spectra`, have within the stretch.
static void add_frames(const struct quern_istft* op, int64_t first, int64_t end,
                       const float* spectra, struct stretch stretch, float* scratch) {
  const struct quern_frame_fft* fft = &op->fft;
  const size_t size = fft->size;
  float* frames = scratch + fft->scratch_count;
  while (first < end) {
    const size_t count = size_min((size_t)(end - first), fft->block_frames);
    quern_frame_fft_inverse(fft, count, spectra, spectrum_floats(op), op->window, frames, size,
                            scratch);
    spectra += count * spectrum_floats(op);
    for (size_t i = 0; i < count; i++, first++) {
      const int64_t start = quern_frame_start(&op->grid, first);
      const int64_t low = position_max(start, stretch.start);
      const int64_t high = position_min(start + op->grid.length, stretch.end);
      if (low < high) {
        float* sums = stretch.sums + (low - stretch.start);
        op->binary->add((size_t)(high - low), sums, frames + i * size + (low - start), sums);
      }
    }
  }
}

static void normalize(const struct quern_istft* op, int64_t frames, struct stretch stretch,
                      float* output) {
  const struct quern_frame_grid* grid = &op->grid;
  const int64_t steady_start = quern_frame_start(grid, -1) + grid->length;
  const int64_t steady_end = position_min(quern_frame_start(grid, frames), stretch.end);
  for (int64_t position = stretch.start; position < stretch.end;) {
    const int64_t i = position - stretch.start;
    if (position >= steady_start && position < steady_end) {
      const int64_t phase = (position - grid->first_start) % grid->hop;
      const int64_t count = position_min(steady_end - position, grid->hop + extra_gains - phase);
      op->binary->multiply((size_t)count, stretch.sums + i, op->gains + phase, output + i);
      position += count;
    } else {
      const double sum = envelope(op, frames, position++);
      output[i] = sum > FLT_MIN ? (float)(stretch.sums[i] / sum) : stretch.sums[i];
    }
  }
}

static int64_t clip_length(const struct quern_istft* op, int64_t frames) {
  return frames == 0 ? 0 : frames * op->grid.hop - op->grid.count_bias;
}

static enum quern_status check_frames(const struct quern_istft* op, size_t frame_count) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  return size_fits(size_mul(frame_count, spectrum_floats(op)), sizeof(float))
             ? quern_status_success
             : quern_status_size_overflow;
}

enum quern_status quern_get_istft_output_length(const struct quern_istft* op, size_t frame_count,
                                                size_t* length) {
  QUERN_RETURN_IF_ERROR(check_frames(op, frame_count));
  if (length == NULL) {
    return quern_status_null_pointer;
  }
  *length = (size_t)clip_length(op, (int64_t)frame_count);
  return quern_status_success;
}

enum quern_status quern_get_istft_workspace_size(const struct quern_istft* op, size_t frame_count,
                                                 size_t thread_count, size_t* workspace_size) {
  QUERN_RETURN_IF_ERROR(check_frames(op, frame_count));
  return quern_size_workspace(scratch_size(op), thread_count, workspace_size);
}

struct job {
  const struct quern_istft* op;
  int64_t frames;
  const float* spectra;
  struct stretch output;
  size_t task_samples;
};

// A task owns a stretch of the output, and computes again the frames that it shares with another.
static void synthesize_task(const void* context, size_t task, void* scratch) {
  const struct job* job = context;
  const struct quern_frame_grid* grid = &job->op->grid;
  const int64_t start = (int64_t)(task * job->task_samples);
  const struct stretch stretch = {
      job->output.sums + start, start,
      position_min(start + (int64_t)job->task_samples, job->output.end)};
  const int64_t first = quern_frames_before(grid, start - grid->length + 1);
  const int64_t end = position_min(quern_frames_before(grid, stretch.end), job->frames);
  memset(stretch.sums, 0, (size_t)(stretch.end - start) * sizeof(float));
  if (first < end) {
    add_frames(job->op, first, end, job->spectra + (size_t)first * spectrum_floats(job->op),
               stretch, scratch);
    normalize(job->op, job->frames, stretch, stretch.sums);
  }
}

enum quern_status quern_run_istft(const struct quern_istft* op, size_t frame_count, size_t length,
                                  const float* input, float* output, void* workspace,
                                  size_t workspace_size, const struct quern_threads* threads) {
  QUERN_RETURN_IF_ERROR(check_frames(op, frame_count));
  if (!size_fits(length, sizeof(float))) {
    return quern_status_size_overflow;
  }
  const struct quern_span spans[] = {
      quern_input_span(input, frame_count * spectrum_floats(op) * sizeof(float)),
      quern_output_span(output, length * sizeof(float)),
  };
  struct quern_workers workers;
  QUERN_RETURN_IF_ERROR(quern_check_run(QUERN_COUNT_OF(spans), spans, scratch_size(op), workspace,
                                        workspace_size, threads, &workers));
  const size_t task_samples = (size_t)(16 * op->grid.length + 64 * op->grid.hop);
  const struct job job = {
      op, (int64_t)frame_count, input, {output, 0, (int64_t)length}, task_samples};
  quern_run_tasks(&workers, synthesize_task, &job, size_divide_up(length, task_samples));
  return quern_status_success;
}

enum quern_status quern_create_istft_stream(const struct quern_istft* op,
                                            struct quern_istft_stream** stream) {
  if (op == NULL || stream == NULL) {
    return quern_status_null_pointer;
  }
  const size_t capacity =
      (size_t)op->grid.length + (op->fft.block_frames + 1) * (size_t)op->grid.hop;
  const size_t header_size = size_round_up(sizeof **stream, QUERN_CACHE_LINE);
  void* memory = quern_allocate(header_size + scratch_size(op) + capacity * sizeof(float), 1);
  if (memory == NULL) {
    return quern_status_out_of_memory;
  }
  float* scratch = (float*)memory + header_size / sizeof(float);
  *stream = memory;
  **stream = (struct quern_istft_stream){.op = op,
                                         .scratch = scratch,
                                         .pending = scratch + scratch_size(op) / sizeof(float),
                                         .capacity = capacity};
  return quern_reset_istft_stream(*stream);
}

enum quern_status quern_reset_istft_stream(struct quern_istft_stream* stream) {
  if (stream == NULL) {
    return quern_status_null_pointer;
  }
  memset(stream->pending, 0, stream->capacity * sizeof(float));
  stream->given = 0;
  stream->frames = 0;
  stream->ended = false;
  return quern_status_success;
}

void quern_delete_istft_stream(struct quern_istft_stream* stream) { quern_free(stream); }

// The samples that no further frame changes, and that are part of the clip even if none comes.
static int64_t settled_samples(const struct quern_istft* op, int64_t frames) {
  return position_max(0,
                      position_min(quern_frame_start(&op->grid, frames), clip_length(op, frames)));
}

enum quern_status quern_get_istft_stream_push_count(const struct quern_istft_stream* stream,
                                                    size_t input_count, size_t* output_count) {
  if (stream == NULL || output_count == NULL) {
    return quern_status_null_pointer;
  }
  QUERN_RETURN_IF_ERROR(stream->ended ? quern_status_stream_ended
                                      : check_frames(stream->op, input_count));
  const int64_t frames = stream->frames + (int64_t)input_count;
  *output_count = (size_t)(settled_samples(stream->op, frames) - stream->given);
  return quern_status_success;
}

enum quern_status quern_get_istft_stream_flush_count(const struct quern_istft_stream* stream,
                                                     size_t* output_count) {
  QUERN_RETURN_IF_ERROR(quern_get_istft_stream_push_count(stream, 0, output_count));
  *output_count = (size_t)(clip_length(stream->op, stream->frames) - stream->given);
  return quern_status_success;
}

static void give_samples(struct quern_istft_stream* stream, size_t count, float* output) {
  const struct quern_frame_grid* grid = &stream->op->grid;
  const int64_t end = stream->given + (int64_t)count;
  normalize(stream->op, stream->frames, (struct stretch){stream->pending, stream->given, end},
            output);
  const int64_t frames_end = quern_frame_start(grid, stream->frames - 1) + grid->length;
  const size_t kept = (size_t)position_max(frames_end - end, 0);
  memmove(stream->pending, stream->pending + count, kept * sizeof(float));
  memset(stream->pending + kept, 0, count * sizeof(float));
  stream->given = end;
}

enum quern_status quern_push_istft_stream(struct quern_istft_stream* stream, size_t input_count,
                                          const float* input, size_t output_capacity, float* output,
                                          size_t* output_count) {
  size_t count = 0;
  QUERN_RETURN_IF_ERROR(quern_get_istft_stream_push_count(stream, input_count, &count));
  const struct quern_istft* op = stream->op;
  QUERN_RETURN_IF_ERROR(quern_check_push(input, input_count * spectrum_floats(op) * sizeof(float),
                                         count, sizeof(float), output_capacity, output,
                                         output_count));
  for (size_t done = 0; done < input_count;) {
    const size_t frames = size_min(input_count - done, op->fft.block_frames);
    const struct stretch stretch = {stream->pending, stream->given,
                                    stream->given + (int64_t)stream->capacity};
    add_frames(op, stream->frames, stream->frames + (int64_t)frames,
               input + done * spectrum_floats(op), stretch, stream->scratch);
    stream->frames += (int64_t)frames;
    done += frames;
    const size_t settled = (size_t)(settled_samples(op, stream->frames) - stream->given);
    if (settled != 0) {
      give_samples(stream, settled, output);
      output += settled;
    }
  }
  *output_count = count;
  return quern_status_success;
}

enum quern_status quern_flush_istft_stream(struct quern_istft_stream* stream,
                                           size_t output_capacity, float* output,
                                           size_t* output_count) {
  size_t count = 0;
  QUERN_RETURN_IF_ERROR(quern_get_istft_stream_flush_count(stream, &count));
  QUERN_RETURN_IF_ERROR(
      quern_check_push(NULL, 0, count, sizeof(float), output_capacity, output, output_count));
  give_samples(stream, count, output);
  stream->ended = true;
  *output_count = count;
  return quern_status_success;
}
