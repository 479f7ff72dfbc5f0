#include "src/ops/audio/micro-frontend.h"

#include "src/base/memory.h"
#include "src/base/sizes.h"
#include "src/ops/common/buffers.h"
#include "src/ops/common/parallel.h"
#include "src/ops/common/scratch.h"

// One signal's working memory. Only the noise levels carry from one frame to the next.
struct state {
  uint32_t* levels;
  uint32_t* signal;
  uint32_t* energy;
  int16_t* fft;
};

static size_t whole_lines(size_t words) {
  return size_round_up(words, QUERN_CACHE_LINE / sizeof(uint32_t));
}

static size_t state_size(const struct quern_micro_frontend* op) {
  return sizeof(uint32_t) * (2 * whole_lines(op->channels) + whole_lines(op->energy_count) +
                             whole_lines(op->spectrum.fft_size));
}

static struct state fresh_state(const struct quern_micro_frontend* op, void* memory) {
  memset(memory, 0, state_size(op));
  struct state state = {.levels = memory};
  state.signal = state.levels + whole_lines(op->channels);
  state.energy = state.signal + whole_lines(op->channels);
  state.fft = (int16_t*)(state.energy + whole_lines(op->energy_count));
  return state;
}

static void compute_frame(const struct quern_micro_frontend* op, const struct state* state,
                          const int16_t* samples, uint16_t* features) {
  const int shift = op->kernel->spectrum(&op->spectrum, samples, state->fft, state->energy);
  op->kernel->filterbank(&op->filterbank, state->energy, shift, state->signal);
  op->kernel->denoise(&op->denoiser, op->channels, state->levels, state->signal);
  if (op->vlog != NULL) {
    op->vlog(op->channels, state->signal, features, op->log_input_shift, op->log_scale);
  } else {
    for (size_t c = 0; c < op->channels; c++) {
      features[c] = (uint16_t)size_min(state->signal[c], UINT16_MAX);
    }
  }
}

enum quern_status quern_get_micro_frontend_output_frames(const struct quern_micro_frontend* op,
                                                         size_t length, size_t* frame_count) {
  if (op == NULL || frame_count == NULL) {
    return quern_status_null_pointer;
  }
  const size_t window = op->spectrum.window_length;
  const size_t count = length < window ? 0 : (length - window) / op->hop + 1;
  if (!size_fits(size_max(length, size_mul(count, op->channels)), sizeof(int16_t))) {
    return quern_status_size_overflow;
  }
  *frame_count = count;
  return quern_status_success;
}

struct job {
  const struct quern_micro_frontend* op;
  size_t length;
  size_t frames;
  size_t input_size;
  size_t output_size;
  size_t scratch_size;
  const int16_t* input;
  uint16_t* output;
};

static enum quern_status plan_job(const struct quern_micro_frontend* op, size_t batch,
                                  size_t length, struct job* job) {
  *job = (struct job){.op = op, .length = length};
  QUERN_RETURN_IF_ERROR(quern_get_micro_frontend_output_frames(op, length, &job->frames));
  job->input_size = size_mul3(batch, length, sizeof(int16_t));
  job->output_size = size_mul3(batch, job->frames * op->channels, sizeof(uint16_t));
  job->scratch_size = job->output_size == 0 ? 0 : state_size(op);
  return size_fits(size_max(job->input_size, job->output_size), 1) ? quern_status_success
                                                                   : quern_status_size_overflow;
}

enum quern_status quern_get_micro_frontend_workspace_size(const struct quern_micro_frontend* op,
                                                          size_t batch, size_t length,
                                                          size_t thread_count,
                                                          size_t* workspace_size) {
  struct job job;
  QUERN_RETURN_IF_ERROR(plan_job(op, batch, length, &job));
  return quern_size_workspace(job.scratch_size, thread_count, workspace_size);
}

static void compute_clip(const void* context, size_t clip, void* scratch) {
  const struct job* job = context;
  const struct state state = fresh_state(job->op, scratch);
  for (size_t frame = 0; frame < job->frames; frame++) {
    compute_frame(job->op, &state, job->input + clip * job->length + frame * job->op->hop,
                  job->output + (clip * job->frames + frame) * job->op->channels);
  }
}

enum quern_status quern_run_micro_frontend(const struct quern_micro_frontend* op, size_t batch,
                                           size_t length, const int16_t* input, uint16_t* output,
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
  job.input = input;
  job.output = output;
  quern_run_tasks(&workers, compute_clip, &job, job.frames == 0 ? 0 : batch);
  return quern_status_success;
}

struct quern_micro_frontend_stream {
  const struct quern_micro_frontend* op;
  struct state state;
  bool ended;
  // The start of the next frame: less than a window, with room for one more.
  size_t held;
  int16_t* samples;
  _Alignas(QUERN_CACHE_LINE) char memory[];
};

enum quern_status quern_create_micro_frontend_stream(const struct quern_micro_frontend* op,
                                                     struct quern_micro_frontend_stream** stream) {
  if (op == NULL || stream == NULL) {
    return quern_status_null_pointer;
  }
  struct quern_micro_frontend_stream* created = quern_allocate(
      1, sizeof *created + state_size(op) + 2 * op->spectrum.window_length * sizeof(int16_t));
  if (created == NULL) {
    return quern_status_out_of_memory;
  }
  created->op = op;
  created->samples = (int16_t*)(created->memory + state_size(op));
  *stream = created;
  return quern_reset_micro_frontend_stream(created);
}

enum quern_status quern_reset_micro_frontend_stream(struct quern_micro_frontend_stream* stream) {
  if (stream == NULL) {
    return quern_status_null_pointer;
  }
  stream->state = fresh_state(stream->op, stream->memory);
  stream->ended = false;
  stream->held = 0;
  return quern_status_success;
}

void quern_delete_micro_frontend_stream(struct quern_micro_frontend_stream* stream) {
  quern_free(stream);
}

enum quern_status quern_get_micro_frontend_stream_push_count(
    const struct quern_micro_frontend_stream* stream, size_t input_count, size_t* output_count) {
  if (stream == NULL) {
    return quern_status_null_pointer;
  }
  if (stream->ended) {
    return quern_status_stream_ended;
  }
  return quern_get_micro_frontend_output_frames(stream->op, size_add(stream->held, input_count),
                                                output_count);
}

enum quern_status quern_get_micro_frontend_stream_flush_count(
    const struct quern_micro_frontend_stream* stream, size_t* output_count) {
  return quern_get_micro_frontend_stream_push_count(stream, 0, output_count);
}

enum quern_status quern_push_micro_frontend_stream(struct quern_micro_frontend_stream* stream,
                                                   size_t input_count, const int16_t* input,
                                                   size_t output_capacity, uint16_t* output,
                                                   size_t* output_count) {
  size_t frames = 0;
  QUERN_RETURN_IF_ERROR(quern_get_micro_frontend_stream_push_count(stream, input_count, &frames));
  const struct quern_micro_frontend* op = stream->op;
  QUERN_RETURN_IF_ERROR(quern_check_push(input, input_count * sizeof(int16_t), frames,
                                         op->channels * sizeof(uint16_t), output_capacity, output,
                                         output_count));
  *output_count = frames;
  if (input_count == 0) {
    return quern_status_success;
  }
  // Frames that start among the held samples are read from there, and the others from the input.
  const size_t held = stream->held;
  memcpy(stream->samples + held, input,
         size_min(input_count, op->spectrum.window_length) * sizeof(int16_t));
  size_t start = 0;
  for (size_t frame = 0; frame < frames; frame++, start += op->hop) {
    compute_frame(op, &stream->state,
                  start < held ? stream->samples + start : input + (start - held),
                  output + frame * op->channels);
  }
  stream->held = held + input_count - start;
  if (frames != 0) {
    memmove(stream->samples, start < held ? stream->samples + start : input + (start - held),
            stream->held * sizeof(int16_t));
  }
  return quern_status_success;
}

enum quern_status quern_flush_micro_frontend_stream(struct quern_micro_frontend_stream* stream,
                                                    size_t output_capacity, uint16_t* output,
                                                    size_t* output_count) {
  QUERN_RETURN_IF_ERROR(
      quern_push_micro_frontend_stream(stream, 0, NULL, output_capacity, output, output_count));
  stream->ended = true;
  return quern_status_success;
}
