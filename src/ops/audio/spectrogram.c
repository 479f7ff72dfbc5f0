#include "src/ops/audio/spectrogram.h"

#include <math.h>

#include "src/base/memory.h"
#include "src/base/sizes.h"
#include "src/ops/common/arguments.h"
#include "src/ops/common/buffers.h"
#include "src/ops/common/parallel.h"
#include "src/ops/common/scratch.h"

// A multiple of every ISA's lanes.
enum { frames_per_task = 64 };

static enum quern_status check_samples(const struct quern_stft_options* options) {
  if ((unsigned)options->pad_mode > quern_pad_mode_edge ||
      (unsigned)options->spectrum > quern_spectrum_power) {
    return quern_status_invalid_enum;
  }
  const enum quern_type type = options->sample_type;
  if (type != quern_type_i16 && type != quern_type_f16 && type != quern_type_f32) {
    return quern_status_invalid_type;
  }
  if (!isfinite(options->i16_scale)) {
    return quern_status_invalid_scale;
  }
  return size_fits(options->clip_length, sizeof(float)) ? quern_status_success
                                                        : quern_status_size_overflow;
}

enum quern_status quern_create_spectrogram(const struct quern_stft_options* options,
                                           double lane_saving, size_t op_size,
                                           struct quern_spectrogram** spectrogram) {
  struct quern_frame_grid grid;
  QUERN_RETURN_IF_ERROR(quern_plan_frames(options, &grid));
  QUERN_RETURN_IF_ERROR(check_samples(options));
  const bool reflects = options->pad_mode == quern_pad_mode_reflect && grid.first_start < 0;
  const int64_t mirrored_length = reflects ? 1 - grid.first_start : 0;
  const int64_t min_length = reflects && options->reflect_short_clips ? 1 : mirrored_length;
  if (options->clip_length != 0 && (int64_t)options->clip_length < min_length) {
    return quern_status_input_too_small;
  }

  struct quern_spectrogram* created = quern_allocate(1, op_size);
  if (created == NULL) {
    return quern_status_out_of_memory;
  }
  memset(created, 0, op_size);
  *created = (struct quern_spectrogram){
      .grid = grid,
      .widen = quern_get_f32_widen_config(),
      .window = quern_build_window(options, &grid, 1),
      .spectrum = options->spectrum,
      .pad_mode = options->pad_mode,
      .sample_type = options->sample_type,
      .i16_scale = options->i16_scale,
      .clip_length = (int64_t)options->clip_length,
      .min_length = min_length,
      .mirrored_length = mirrored_length,
  };
  // A frame alone takes a pass for its window.
  lane_saving += 0.15 * (double)options->fft_size;
  if (created->window == NULL || quern_init_frame_fft_with(options->fft_size, false, lane_saving,
                                                           &created->fft) != quern_status_success) {
    quern_delete_spectrogram(created);
    return quern_status_out_of_memory;
  }
  *spectrogram = created;
  return quern_status_success;
}

void quern_delete_spectrogram(struct quern_spectrogram* spectrogram) {
  if (spectrogram != NULL) {
    quern_release_frame_fft(&spectrogram->fft);
    quern_free(spectrogram->window);
    quern_free(spectrogram);
  }
}

void quern_convert_samples(const struct quern_spectrogram* spectrogram, enum quern_type type,
                           size_t count, const void* samples, float* output) {
  if (type == quern_type_i16) {
    spectrogram->widen->from_i16(count, samples, spectrogram->i16_scale, output);
  } else if (type == quern_type_f16) {
    spectrogram->widen->from_f16(count, samples, output);
  } else {
    memcpy(output, samples, count * sizeof(float));
  }
}

static const void* sample_at(const struct quern_clip* clip, int64_t position) {
  return (const char*)clip->samples + (size_t)(position - clip->first) * size_of_type(clip->type);
}

// The position in the clip that a position outside it repeats.
static int64_t fold_position(enum quern_pad_mode mode, int64_t position, int64_t length) {
  if (mode == quern_pad_mode_edge || length == 1) {
    return position < 0 ? 0 : length - 1;
  }
  const int64_t repeat = mode == quern_pad_mode_symmetric ? 1 : 0;
  const int64_t period = 2 * (length - 1 + repeat);
  const int64_t phase = (position < 0 ? -position - repeat : position) % period;
  return phase < length ? phase : period - repeat - phase;
}

// Positions `start` to `end` of the padded clip as f32: in place if they are there, or in `stage`.
static const float* read_clip(const struct quern_spectrogram* spectrogram,
                              const struct quern_clip* clip, int64_t start, int64_t end,
                              float* stage) {
  const int64_t low = position_max(start, 0);
  const int64_t high = position_min(end, clip->end);
  if (low != start || high != end) {
    memset(stage, 0, (size_t)(end - start) * sizeof(float));
  } else if (clip->type == quern_type_f32) {
    return sample_at(clip, start);
  }
  if (low < high) {
    quern_convert_samples(spectrogram, clip->type, (size_t)(high - low), sample_at(clip, low),
                          stage + (low - start));
  }
  if (spectrogram->pad_mode == quern_pad_mode_constant || clip->end == 0) {
    return stage;
  }
  const int64_t margins[2][2] = {{start, position_min(end, 0)},
                                 {position_max(start, clip->length), end}};
  for (size_t side = 0; side < 2; side++) {
    for (int64_t position = margins[side][0]; position < margins[side][1]; position++) {
      const int64_t source = fold_position(spectrogram->pad_mode, position, clip->length);
      if (source < clip->end) {
        quern_convert_samples(spectrogram, clip->type, 1, sample_at(clip, source),
                              stage + (position - start));
      }
    }
  }
  return stage;
}

static void fill_silence(const struct quern_spectrogram* spectrogram, size_t frame_count,
                         struct quern_features output) {
  const size_t rows = spectrogram->frame_major ? frame_count : spectrogram->frame_values;
  const size_t columns = spectrogram->frame_major ? spectrogram->frame_values : frame_count;
  const size_t stride = spectrogram->frame_major ? output.frame_stride : output.value_stride;
  const float silence = spectrogram->silence;
  for (size_t i = 0; i < columns; i++) {
    output.data[i] = silence;
  }
  for (size_t row = 1; row < rows; row++) {
    memcpy(output.data + row * stride, output.data, columns * sizeof(float));
  }
}

struct quern_features quern_compute_frames(const struct quern_spectrogram* spectrogram,
                                           const struct quern_clip* clip, int64_t first,
                                           int64_t end, struct quern_features output,
                                           float* scratch) {
  const struct quern_frame_grid* grid = &spectrogram->grid;
  while (first < end) {
    const int64_t start = quern_frame_start(grid, first);
    // This far into the zeros that fill clip_length, not even a mirror reaches a sample.
    const bool is_silent = start > clip->end + grid->length + 1;
    int64_t count = end - first;
    if (is_silent && !spectrogram->computes_silence) {
      fill_silence(spectrogram, (size_t)count, output);
    } else {
      count = position_min(count, (int64_t)spectrogram->fft.block_frames);
      const float* samples =
          read_clip(spectrogram, clip, start, start + (count - 1) * grid->hop + grid->length,
                    scratch + spectrogram->block_scratch_count);
      const struct quern_frames frames = {(size_t)count, samples, (size_t)grid->hop,
                                          (size_t)grid->length, spectrogram->window};
      spectrogram->compute_block(spectrogram, &frames, output, scratch);
    }
    first += count;
    output.data += (size_t)count * output.frame_stride;
  }
  return output;
}

size_t quern_spectrogram_scratch_size(const struct quern_spectrogram* spectrogram) {
  const size_t stage_count = (spectrogram->fft.block_frames - 1) * (size_t)spectrogram->grid.hop +
                             (size_t)spectrogram->grid.length;
  return size_mul(spectrogram->block_scratch_count + stage_count, sizeof(float));
}

enum quern_status quern_check_frame_count(const struct quern_spectrogram* spectrogram,
                                          int64_t frames, size_t* frame_count) {
  if ((uint64_t)frames > QUERN_MAX_BUFFER_SIZE ||
      !size_fits(size_mul((size_t)frames, spectrogram->frame_values), sizeof(float))) {
    return quern_status_size_overflow;
  }
  *frame_count = (size_t)frames;
  return quern_status_success;
}

struct quern_features quern_dense_features(const struct quern_spectrogram* spectrogram,
                                           size_t frame_count, float* data) {
  return spectrogram->frame_major ? (struct quern_features){data, spectrogram->frame_values, 1}
                                  : (struct quern_features){data, 1, frame_count};
}

static int64_t length_of_clip(const struct quern_spectrogram* spectrogram, size_t sample_count) {
  return spectrogram->clip_length != 0 ? spectrogram->clip_length : (int64_t)sample_count;
}

enum quern_status quern_get_spectrogram_frames(const struct quern_spectrogram* spectrogram,
                                               size_t sample_count, size_t* frame_count) {
  if (spectrogram == NULL || frame_count == NULL) {
    return quern_status_null_pointer;
  }
  if (!size_fits(sample_count, size_of_type(spectrogram->sample_type))) {
    return quern_status_size_overflow;
  }
  const int64_t length = length_of_clip(spectrogram, sample_count);
  if (length < spectrogram->min_length) {
    return quern_status_input_too_small;
  }
  return quern_check_frame_count(spectrogram, quern_count_frames(&spectrogram->grid, length),
                                 frame_count);
}

enum quern_status quern_get_spectrogram_workspace_size(const struct quern_spectrogram* spectrogram,
                                                       size_t sample_count, size_t thread_count,
                                                       size_t* workspace_size) {
  size_t frame_count = 0;
  QUERN_RETURN_IF_ERROR(quern_get_spectrogram_frames(spectrogram, sample_count, &frame_count));
  return quern_size_workspace(quern_spectrogram_scratch_size(spectrogram), thread_count,
                              workspace_size);
}

const void* quern_samples_of_clip(const struct quern_spectrogram* spectrogram,
                                  const struct quern_clips* clips, size_t index) {
  // Empty clips may be NULL.
  return clips->length != 0 ? (const char*)clips->samples +
                                  index * clips->stride * size_of_type(spectrogram->sample_type)
                            : NULL;
}

struct job {
  const struct quern_spectrogram* spectrogram;
  const struct quern_clips* clips;
  size_t frame_count;
  size_t clip_tasks;
};

static void compute_task(const void* context, size_t task, void* scratch) {
  const struct job* job = context;
  const struct quern_spectrogram* spectrogram = job->spectrogram;
  const struct quern_clips* clips = job->clips;
  const size_t index = task / job->clip_tasks;
  const int64_t length = length_of_clip(spectrogram, clips->length);
  const struct quern_clip clip = {quern_samples_of_clip(spectrogram, clips, index),
                                  spectrogram->sample_type, 0,
                                  position_min((int64_t)clips->length, length), length};
  const size_t first = task % job->clip_tasks * frames_per_task;
  const size_t end = size_min(first + frames_per_task, job->frame_count);
  struct quern_features output = quern_dense_features(spectrogram, job->frame_count,
                                                      clips->output + index * clips->output_stride);
  output.data += first * output.frame_stride;
  quern_compute_frames(spectrogram, &clip, (int64_t)first, (int64_t)end, output, scratch);
}

void quern_compute_clips(const struct quern_spectrogram* spectrogram,
                         const struct quern_clips* clips, size_t frame_count,
                         const struct quern_workers* workers) {
  const struct job job = {spectrogram, clips, frame_count,
                          size_divide_up(frame_count, frames_per_task)};
  quern_run_tasks(workers, compute_task, &job, clips->count * job.clip_tasks);
}

enum quern_status quern_list_clip_spans(const struct quern_spectrogram* spectrogram,
                                        const struct quern_clips* clips, size_t* frame_count,
                                        struct quern_span spans[2]) {
  QUERN_RETURN_IF_ERROR(quern_get_spectrogram_frames(spectrogram, clips->length, frame_count));
  const size_t sample_size = size_of_type(spectrogram->sample_type);
  const size_t values = *frame_count * spectrogram->frame_values;
  if (clips->count > 1 && clips->output_stride < values) {
    return quern_status_invalid_stride;
  }
  spans[0] = quern_input_span(clips->samples, clips->length * sample_size);
  spans[1] = quern_output_span(clips->output, values * sizeof(float));
  quern_repeat_span(&spans[0], clips->count, size_mul(clips->stride, sample_size));
  quern_repeat_span(&spans[1], clips->count, size_mul(clips->output_stride, sizeof(float)));
  return quern_status_success;
}

enum quern_status quern_run_spectrogram(const struct quern_spectrogram* spectrogram,
                                        const struct quern_clips* clips, void* workspace,
                                        size_t workspace_size,
                                        const struct quern_threads* threads) {
  size_t frame_count = 0;
  struct quern_span spans[2];
  QUERN_RETURN_IF_ERROR(quern_list_clip_spans(spectrogram, clips, &frame_count, spans));
  struct quern_workers workers;
  QUERN_RETURN_IF_ERROR(quern_check_run(QUERN_COUNT_OF(spans), spans,
                                        quern_spectrogram_scratch_size(spectrogram), workspace,
                                        workspace_size, threads, &workers));
  quern_compute_clips(spectrogram, clips, frame_count, &workers);
  return quern_status_success;
}
