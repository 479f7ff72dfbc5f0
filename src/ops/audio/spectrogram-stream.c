#include "src/ops/audio/spectrogram-stream.h"

#include "src/base/memory.h"
#include "src/base/sizes.h"
#include "src/ops/common/arguments.h"
#include "src/ops/common/buffers.h"

struct quern_spectrogram_stream {
  const struct quern_spectrogram* spectrogram;
  float* scratch;
  // The clip's samples from `first_held` to `received`.
  float* held;
  int64_t capacity;
  int64_t first_held;
  int64_t received;
  int64_t next_frame;
  // With the samples beyond clip_length.
  uint64_t pushed;
  bool ended;
};

enum quern_status quern_create_spectrogram_stream(const struct quern_spectrogram* spectrogram,
                                                  struct quern_spectrogram_stream** stream) {
  if (spectrogram == NULL) {
    return quern_status_null_pointer;
  }
  // A push may hold back all but one frame of a block, and must still have room for a whole one.
  const int64_t block_frames = (int64_t)spectrogram->fft.block_frames;
  const int64_t capacity =
      2 * (spectrogram->grid.length + 2 + block_frames * spectrogram->grid.hop);
  const size_t held_offset = size_round_up(sizeof **stream, QUERN_CACHE_LINE);
  const size_t held_size =
      size_round_up(size_mul((size_t)capacity, sizeof(float)), QUERN_CACHE_LINE);
  const size_t scratch_offset = size_add(held_offset, held_size);
  void* memory =
      quern_allocate(size_add(scratch_offset, quern_spectrogram_scratch_size(spectrogram)), 1);
  if (memory == NULL) {
    return quern_status_out_of_memory;
  }
  *stream = memory;
  **stream = (struct quern_spectrogram_stream){
      .spectrogram = spectrogram,
      .scratch = (float*)memory + scratch_offset / sizeof(float),
      .held = (float*)memory + held_offset / sizeof(float),
      .capacity = capacity,
  };
  return quern_status_success;
}

enum quern_status quern_get_spectrogram_dropped_count(const struct quern_spectrogram_stream* stream,
                                                      uint64_t* sample_count) {
  if (stream == NULL || sample_count == NULL) {
    return quern_status_null_pointer;
  }
  *sample_count = stream->pushed - (uint64_t)stream->received;
  return quern_status_success;
}

enum quern_status quern_reset_spectrogram_stream(struct quern_spectrogram_stream* stream) {
  if (stream == NULL) {
    return quern_status_null_pointer;
  }
  stream->first_held = 0;
  stream->received = 0;
  stream->next_frame = 0;
  stream->pushed = 0;
  stream->ended = false;
  return quern_status_success;
}

// The frames that are settled by the first `received` samples, however the clip goes on.
static int64_t settled_frames(const struct quern_spectrogram* spectrogram, int64_t received) {
  const struct quern_frame_grid* grid = &spectrogram->grid;
  if (received < spectrogram->mirrored_length) {
    return 0;
  }
  return position_min(quern_count_frames(grid, received),
                      quern_frames_before(grid, received - grid->length + 1));
}

static int64_t received_after(const struct quern_spectrogram_stream* stream, size_t input_count) {
  const int64_t total = stream->received + (int64_t)input_count;
  const int64_t limit = stream->spectrogram->clip_length;
  return limit != 0 ? position_min(total, limit) : total;
}

static int64_t final_length(const struct quern_spectrogram_stream* stream) {
  return position_max(stream->received, stream->spectrogram->clip_length);
}

static enum quern_status check_open(const struct quern_spectrogram_stream* stream,
                                    const size_t* output_count) {
  if (stream == NULL || output_count == NULL) {
    return quern_status_null_pointer;
  }
  return stream->ended ? quern_status_stream_ended : quern_status_success;
}

enum quern_status quern_get_spectrogram_push_count(const struct quern_spectrogram_stream* stream,
                                                   size_t input_count, size_t* output_count) {
  QUERN_RETURN_IF_ERROR(check_open(stream, output_count));
  const struct quern_spectrogram* spectrogram = stream->spectrogram;
  if (!size_fits(input_count, size_of_type(spectrogram->sample_type))) {
    return quern_status_size_overflow;
  }
  const int64_t frames = settled_frames(spectrogram, received_after(stream, input_count));
  return quern_check_frame_count(spectrogram, frames - stream->next_frame, output_count);
}

enum quern_status quern_get_spectrogram_flush_count(const struct quern_spectrogram_stream* stream,
                                                    size_t* output_count) {
  QUERN_RETURN_IF_ERROR(check_open(stream, output_count));
  const struct quern_spectrogram* spectrogram = stream->spectrogram;
  if (final_length(stream) < spectrogram->min_length) {
    return quern_status_input_too_small;
  }
  const int64_t frames = quern_count_frames(&spectrogram->grid, final_length(stream));
  return quern_check_frame_count(spectrogram, frames - stream->next_frame, output_count);
}

// Keeps what later frames need: their own samples, and a frame's worth for the mirror at the end.
static void drop_old_samples(struct quern_spectrogram_stream* stream) {
  const struct quern_frame_grid* grid = &stream->spectrogram->grid;
  const int64_t needed = position_min(quern_frame_start(grid, stream->next_frame),
                                      stream->received - grid->length - 2);
  const int64_t first = position_max(needed, stream->first_held);
  memmove(stream->held, stream->held + (first - stream->first_held),
          (size_t)(stream->received - first) * sizeof(float));
  stream->first_held = first;
}

static struct quern_features give_frames(struct quern_spectrogram_stream* stream, int64_t count,
                                         int64_t length, struct quern_features output) {
  const struct quern_clip clip = {stream->held, quern_type_f32, stream->first_held,
                                  stream->received, length};
  const int64_t first = stream->next_frame;
  stream->next_frame += count;
  return quern_compute_frames(stream->spectrogram, &clip, first, first + count, output,
                              stream->scratch);
}

enum quern_status quern_push_spectrogram_stream(struct quern_spectrogram_stream* stream,
                                                size_t input_count, const void* input,
                                                size_t output_capacity, float* output,
                                                size_t* output_count) {
  size_t count = 0;
  QUERN_RETURN_IF_ERROR(quern_get_spectrogram_push_count(stream, input_count, &count));
  const struct quern_spectrogram* spectrogram = stream->spectrogram;
  const size_t sample_size = size_of_type(spectrogram->sample_type);
  QUERN_RETURN_IF_ERROR(quern_check_push(input, input_count * sample_size, count,
                                         spectrogram->frame_values * sizeof(float), output_capacity,
                                         output, output_count));

  struct quern_features features = quern_dense_features(spectrogram, count, output);
  const char* samples = input;
  const int64_t end = received_after(stream, input_count);
  const int64_t end_frame = stream->next_frame + (int64_t)count;
  while (stream->received < end) {
    if (end - stream->first_held > stream->capacity) {
      drop_old_samples(stream);
    }
    const int64_t taken =
        position_min(end, stream->first_held + stream->capacity) - stream->received;
    quern_convert_samples(spectrogram, spectrogram->sample_type, (size_t)taken, samples,
                          stream->held + (stream->received - stream->first_held));
    samples += (size_t)taken * sample_size;
    stream->received += taken;

    int64_t ready = end_frame - stream->next_frame;
    if (stream->received < end) {
      // More is coming, so wait for whole blocks.
      ready = settled_frames(spectrogram, stream->received) - stream->next_frame;
      ready -= ready % (int64_t)spectrogram->fft.block_frames;
    }
    features = give_frames(stream, ready, stream->received, features);
  }
  stream->pushed += input_count;
  *output_count = count;
  return quern_status_success;
}

enum quern_status quern_flush_spectrogram_stream(struct quern_spectrogram_stream* stream,
                                                 size_t output_capacity, float* output,
                                                 size_t* output_count) {
  size_t count = 0;
  QUERN_RETURN_IF_ERROR(quern_get_spectrogram_flush_count(stream, &count));
  QUERN_RETURN_IF_ERROR(
      quern_check_push(NULL, 0, count, sizeof(float), output_capacity, output, output_count));
  give_frames(stream, (int64_t)count, final_length(stream),
              quern_dense_features(stream->spectrogram, count, output));
  stream->ended = true;
  *output_count = count;
  return quern_status_success;
}
