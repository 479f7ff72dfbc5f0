#include "src/base/memory.h"
#include "src/base/sizes.h"
#include "src/ops/audio/resample.h"
#include "src/ops/common/buffers.h"

// The samples that the buffer takes between two moves of its history, at the least.
enum { min_chunk = 2048 };

struct quern_resample_stream {
  const struct quern_resample* op;
  bool ended;
  // Both drop by whole periods, so they stay small however long the signal is.
  size_t received;
  size_t given;
  // `samples` holds `filled` values, which end with the last one received.
  size_t filled;
  size_t capacity;
  float samples[];
};

enum quern_status quern_create_resample_stream(const struct quern_resample* op,
                                               struct quern_resample_stream** stream) {
  if (op == NULL || stream == NULL) {
    return quern_status_null_pointer;
  }
  const size_t capacity = op->bank.taps + size_max(op->bank.taps, min_chunk);
  struct quern_resample_stream* created =
      quern_allocate(1, sizeof *created + capacity * sizeof(float));
  if (created == NULL) {
    return quern_status_out_of_memory;
  }
  created->op = op;
  created->capacity = capacity;
  *stream = created;
  return quern_reset_resample_stream(created);
}

enum quern_status quern_reset_resample_stream(struct quern_resample_stream* stream) {
  if (stream == NULL) {
    return quern_status_null_pointer;
  }
  stream->ended = false;
  stream->received = 0;
  stream->given = 0;
  stream->filled = stream->op->bank.taps - 1;
  memset(stream->samples, 0, stream->filled * sizeof(float));
  return quern_status_success;
}

void quern_delete_resample_stream(struct quern_resample_stream* stream) { quern_free(stream); }

static enum quern_status count_outputs(const struct quern_resample_stream* stream,
                                       size_t input_count, bool flush, size_t* output_count) {
  if (stream == NULL || output_count == NULL) {
    return quern_status_null_pointer;
  }
  if (stream->ended) {
    return quern_status_stream_ended;
  }
  if (!size_fits(input_count, sizeof(float))) {
    return quern_status_size_overflow;
  }
  const struct quern_resample* op = stream->op;
  const uint64_t time = ((uint64_t)stream->received + input_count) * op->up;
  const uint64_t count = resample_outputs_before(op, time, flush ? 0 : op->reach) - stream->given;
  if (count > QUERN_MAX_BUFFER_SIZE / sizeof(float)) {
    return quern_status_size_overflow;
  }
  *output_count = (size_t)count;
  return quern_status_success;
}

enum quern_status quern_get_resample_stream_push_count(const struct quern_resample_stream* stream,
                                                       size_t input_count, size_t* output_count) {
  return count_outputs(stream, input_count, false, output_count);
}

enum quern_status quern_get_resample_stream_flush_count(const struct quern_resample_stream* stream,
                                                        size_t* output_count) {
  return count_outputs(stream, 0, true, output_count);
}

// Takes `input_count` samples, or zeros if `input` is NULL, and gives `output_count` outputs.
static void advance(struct quern_resample_stream* stream, size_t input_count, const float* input,
                    size_t output_count, float* output) {
  const struct quern_resample* op = stream->op;
  const size_t history = op->bank.taps - 1;
  while (input_count != 0) {
    if (stream->filled == stream->capacity) {
      memcpy(stream->samples, stream->samples + stream->filled - history, history * sizeof(float));
      stream->filled = history;
    }
    const size_t taken = size_min(input_count, stream->capacity - stream->filled);
    if (input != NULL) {
      memcpy(stream->samples + stream->filled, input, taken * sizeof(float));
      input += taken;
    } else {
      memset(stream->samples + stream->filled, 0, taken * sizeof(float));
    }
    input_count -= taken;
    stream->filled += taken;
    stream->received += taken;

    const size_t ready = (size_t)resample_ready_outputs(op, stream->received);
    const size_t count = size_min(ready - stream->given, output_count);
    if (count != 0) {
      const size_t newer = stream->received - (size_t)resample_window_end(op, stream->given);
      quern_resample_outputs(op, stream->given, count,
                             stream->samples + stream->filled - newer - op->bank.taps, output);
      output += count;
      output_count -= count;
      stream->given += count;
      stream->received -= stream->given / op->bank.period * op->bank.period_samples;
      stream->given %= op->bank.period;
    }
  }
}

static enum quern_status push(struct quern_resample_stream* stream, size_t input_count,
                              const float* input, bool flush, size_t output_capacity, float* output,
                              size_t* output_count) {
  size_t count = 0;
  QUERN_RETURN_IF_ERROR(count_outputs(stream, input_count, flush, &count));
  QUERN_RETURN_IF_ERROR(quern_check_push(input, input_count * sizeof(float), count, sizeof(float),
                                         output_capacity, output, output_count));
  // The last output lies within the signal, so its window ends less than a window past it.
  advance(stream, flush ? stream->op->bank.taps : input_count, input, count, output);
  stream->ended = flush;
  *output_count = count;
  return quern_status_success;
}

enum quern_status quern_push_resample_stream(struct quern_resample_stream* stream,
                                             size_t input_count, const float* input,
                                             size_t output_capacity, float* output,
                                             size_t* output_count) {
  return push(stream, input_count, input, false, output_capacity, output, output_count);
}

enum quern_status quern_flush_resample_stream(struct quern_resample_stream* stream,
                                              size_t output_capacity, float* output,
                                              size_t* output_count) {
  return push(stream, 0, NULL, true, output_capacity, output, output_count);
}
