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
  // A row of `samples` for each output channel. It holds `filled` values, which end with the last
  // one received.
  size_t filled;
  size_t capacity;
  float* samples;
  struct quern_resample_scratch scratch;
};

static struct quern_resample_stream lay_out(const struct quern_resample* op,
                                            struct quern_scratch* memory) {
  struct quern_resample_stream stream = {.op = op,
                                         .capacity = op->taps + size_max(op->taps, min_chunk)};
  quern_carve(memory, 1, sizeof stream);
  stream.samples =
      quern_carve(memory, size_mul(op->output_channels, stream.capacity), sizeof(float));
  stream.scratch = quern_carve_resample_scratch(op, memory);
  return stream;
}

enum quern_status quern_create_resample_stream(const struct quern_resample* op,
                                               struct quern_resample_stream** stream) {
  if (op == NULL || stream == NULL) {
    return quern_status_null_pointer;
  }
  struct quern_scratch measured = {0};
  lay_out(op, &measured);
  if (!size_fits(measured.size, 1)) {
    return quern_status_size_overflow;
  }
  struct quern_resample_stream* created = quern_allocate(measured.size, 1);
  if (created == NULL) {
    return quern_status_out_of_memory;
  }
  *created = lay_out(op, &(struct quern_scratch){.memory = (char*)created});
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
  stream->filled = stream->op->taps - 1;
  for (size_t channel = 0; channel < stream->op->output_channels; channel++) {
    memset(stream->samples + channel * stream->capacity, 0, stream->filled * sizeof(float));
  }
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
  const struct quern_resample* op = stream->op;
  if (!resample_length_fits(op, input_count)) {
    return quern_status_size_overflow;
  }
  const uint64_t samples = (uint64_t)stream->received + input_count;
  const uint64_t count = (flush ? resample_outputs_before(op, samples * op->up, 0)
                                : resample_ready_outputs(op, samples)) -
                         stream->given;
  if (!resample_outputs_fit(op, count)) {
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

// Appends up to `count` samples, or zeros if `input` is NULL, and returns how many.
static size_t receive(struct quern_resample_stream* stream, size_t count, const void* input) {
  const struct quern_resample* op = stream->op;
  const bool full = stream->filled == stream->capacity;
  const size_t kept = full ? op->taps - 1 : stream->filled;
  const size_t taken = size_min(count, stream->capacity - kept);
  for (size_t channel = 0; channel < op->output_channels; channel++) {
    float* row = stream->samples + channel * stream->capacity;
    if (full) {
      memcpy(row, row + stream->capacity - kept, kept * sizeof(float));
    }
    if (input != NULL) {
      quern_read_resample_channel(op, channel, taken, input, row + kept);
    } else {
      memset(row + kept, 0, taken * sizeof(float));
    }
  }
  stream->filled = kept + taken;
  stream->received += taken;
  return taken;
}

// Gives the next `count` outputs, which are ready.
static void give(struct quern_resample_stream* stream, size_t count, float* output) {
  const struct quern_resample* op = stream->op;
  const size_t newer = stream->received - (size_t)resample_window_end(op, stream->given);
  const float* window = stream->samples + stream->filled - newer - op->taps;
  for (size_t channel = 0; channel < op->output_channels; channel++) {
    quern_resample_outputs(op, stream->given, count, window + channel * stream->capacity,
                           output + channel, &stream->scratch);
  }
  stream->given += count;
  stream->received -= stream->given / op->period * op->period_samples;
  stream->given %= op->period;
}

// Takes `input_count` samples, or zeros if `input` is NULL, and gives `output_count` outputs.
static void advance(struct quern_resample_stream* stream, size_t input_count, const char* input,
                    size_t output_count, float* output) {
  const struct quern_resample* op = stream->op;
  while (input_count != 0) {
    const size_t taken = receive(stream, input_count, input);
    input = input != NULL ? input + taken * op->frame_size : NULL;
    input_count -= taken;
    const size_t ready = (size_t)resample_ready_outputs(op, stream->received);
    const size_t count = size_min(ready - stream->given, output_count);
    if (count != 0) {
      give(stream, count, output);
      output += count * op->output_channels;
      output_count -= count;
    }
  }
}

static enum quern_status push(struct quern_resample_stream* stream, size_t input_count,
                              const void* input, bool flush, size_t output_capacity, float* output,
                              size_t* output_count) {
  size_t count = 0;
  QUERN_RETURN_IF_ERROR(count_outputs(stream, input_count, flush, &count));
  const struct quern_resample* op = stream->op;
  QUERN_RETURN_IF_ERROR(quern_check_push(input, input_count * op->frame_size, count,
                                         op->output_channels * sizeof(float), output_capacity,
                                         output, output_count));
  // The last output lies within the signal, so its window ends less than a window past it.
  advance(stream, flush ? op->taps : input_count, input, count, output);
  stream->ended = flush;
  *output_count = count;
  return quern_status_success;
}

enum quern_status quern_push_resample_stream(struct quern_resample_stream* stream,
                                             size_t input_count, const float* input,
                                             size_t output_capacity, float* output,
                                             size_t* output_count) {
  if (stream != NULL && stream->op->sample_type != quern_type_f32) {
    return quern_status_invalid_type;
  }
  return push(stream, input_count, input, false, output_capacity, output, output_count);
}

enum quern_status quern_push_typed_resample_stream(struct quern_resample_stream* stream,
                                                   size_t input_count, const void* input,
                                                   size_t output_capacity, float* output,
                                                   size_t* output_count) {
  return push(stream, input_count, input, false, output_capacity, output, output_count);
}

enum quern_status quern_flush_resample_stream(struct quern_resample_stream* stream,
                                              size_t output_capacity, float* output,
                                              size_t* output_count) {
  return push(stream, 0, NULL, true, output_capacity, output, output_count);
}
