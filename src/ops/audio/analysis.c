#include "src/ops/audio/analysis.h"

#include <math.h>

#include "src/base/memory.h"
#include "src/base/sizes.h"
#include "src/ops/audio/clip-buffers.h"
#include "src/ops/common/arguments.h"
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

enum quern_status quern_create_analysis(const struct quern_stft_options* options, size_t op_size,
                                        struct quern_analysis** analysis) {
  struct quern_frame_grid grid;
  QUERN_RETURN_IF_ERROR(quern_plan_frames(options, &grid));
  QUERN_RETURN_IF_ERROR(check_samples(options));
  const bool reflects = options->pad_mode == quern_pad_mode_reflect && grid.first_start < 0;
  const int64_t min_length = reflects ? 1 - grid.first_start : 0;
  if (options->clip_length != 0 && (int64_t)options->clip_length < min_length) {
    return quern_status_input_too_small;
  }

  struct quern_analysis* created = quern_allocate(1, op_size);
  if (created == NULL) {
    return quern_status_out_of_memory;
  }
  memset(created, 0, op_size);
  *created = (struct quern_analysis){
      .grid = grid,
      .signal = quern_get_f32_signal_config(),
      .window = quern_build_window(options, &grid, 1),
      .spectrum = options->spectrum,
      .pad_mode = options->pad_mode,
      .sample_type = options->sample_type,
      .i16_scale = options->i16_scale,
      .clip_length = (int64_t)options->clip_length,
      .min_length = min_length,
  };
  if (created->window == NULL ||
      quern_init_transform(options->fft_size, &created->transform) != quern_status_success) {
    quern_delete_analysis(created);
    return quern_status_out_of_memory;
  }
  *analysis = created;
  return quern_status_success;
}

void quern_delete_analysis(struct quern_analysis* analysis) {
  if (analysis != NULL) {
    quern_release_transform(&analysis->transform);
    quern_free(analysis->window);
    quern_free(analysis);
  }
}

void quern_convert_samples(const struct quern_analysis* analysis, enum quern_type type,
                           size_t count, const void* samples, float* output) {
  if (type == quern_type_i16) {
    analysis->signal->from_i16(count, samples, analysis->i16_scale, output);
  } else if (type == quern_type_f16) {
    analysis->signal->from_f16(count, samples, output);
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
static const float* read_clip(const struct quern_analysis* analysis, const struct quern_clip* clip,
                              int64_t start, int64_t end, float* stage) {
  const int64_t low = position_max(start, 0);
  const int64_t high = position_min(end, clip->end);
  if (low != start || high != end) {
    memset(stage, 0, (size_t)(end - start) * sizeof(float));
  } else if (clip->type == quern_type_f32) {
    return sample_at(clip, start);
  }
  if (low < high) {
    quern_convert_samples(analysis, clip->type, (size_t)(high - low), sample_at(clip, low),
                          stage + (low - start));
  }
  if (analysis->pad_mode == quern_pad_mode_constant || clip->end == 0) {
    return stage;
  }
  const int64_t margins[2][2] = {{start, position_min(end, 0)},
                                 {position_max(start, clip->length), end}};
  for (size_t side = 0; side < 2; side++) {
    for (int64_t position = margins[side][0]; position < margins[side][1]; position++) {
      const int64_t source = fold_position(analysis->pad_mode, position, clip->length);
      if (source < clip->end) {
        quern_convert_samples(analysis, clip->type, 1, sample_at(clip, source),
                              stage + (position - start));
      }
    }
  }
  return stage;
}

static void fill_silence(const struct quern_analysis* analysis, size_t frame_count,
                         struct quern_features output) {
  const size_t rows = analysis->frame_major ? frame_count : analysis->frame_values;
  const size_t columns = analysis->frame_major ? analysis->frame_values : frame_count;
  const size_t stride = analysis->frame_major ? output.frame_stride : output.value_stride;
  const float silence = analysis->silence;
  for (size_t i = 0; i < columns; i++) {
    output.data[i] = silence;
  }
  for (size_t row = 1; row < rows; row++) {
    memcpy(output.data + row * stride, output.data, columns * sizeof(float));
  }
}

struct quern_features quern_analyze_frames(const struct quern_analysis* analysis,
                                           const struct quern_clip* clip, int64_t first,
                                           int64_t end, struct quern_features output,
                                           float* scratch) {
  const struct quern_frame_grid* grid = &analysis->grid;
  while (first < end) {
    const int64_t start = quern_frame_start(grid, first);
    // This far into the zeros that fill clip_length, not even a mirror reaches a sample.
    const bool is_silent = start > clip->end + grid->length + 1;
    int64_t count = end - first;
    if (is_silent) {
      fill_silence(analysis, (size_t)count, output);
    } else {
      count = position_min(count, (int64_t)analysis->transform.block_frames);
      const float* samples =
          read_clip(analysis, clip, start, start + (count - 1) * grid->hop + grid->length,
                    scratch + analysis->block_scratch_count);
      const struct quern_frames frames = {(size_t)count, samples, (size_t)grid->hop,
                                          (size_t)grid->length, analysis->window};
      analysis->analyze_block(analysis, &frames, output, scratch);
    }
    first += count;
    output.data += (size_t)count * output.frame_stride;
  }
  return output;
}

size_t quern_analysis_scratch_size(const struct quern_analysis* analysis) {
  const size_t stage_count = (analysis->transform.block_frames - 1) * (size_t)analysis->grid.hop +
                             (size_t)analysis->grid.length;
  return size_mul(analysis->block_scratch_count + stage_count, sizeof(float));
}

enum quern_status quern_check_frame_count(const struct quern_analysis* analysis, int64_t frames,
                                          size_t* frame_count) {
  if ((uint64_t)frames > QUERN_MAX_BUFFER_SIZE ||
      !size_fits(size_mul((size_t)frames, analysis->frame_values), sizeof(float))) {
    return quern_status_size_overflow;
  }
  *frame_count = (size_t)frames;
  return quern_status_success;
}

struct quern_features quern_dense_features(const struct quern_analysis* analysis,
                                           size_t frame_count, float* data) {
  return analysis->frame_major ? (struct quern_features){data, analysis->frame_values, 1}
                               : (struct quern_features){data, 1, frame_count};
}

static int64_t length_of_clip(const struct quern_analysis* analysis, size_t sample_count) {
  return analysis->clip_length != 0 ? analysis->clip_length : (int64_t)sample_count;
}

enum quern_status quern_get_analysis_frames(const struct quern_analysis* analysis,
                                            size_t sample_count, size_t* frame_count) {
  if (analysis == NULL || frame_count == NULL) {
    return quern_status_null_pointer;
  }
  if (!size_fits(sample_count, size_of_type(analysis->sample_type))) {
    return quern_status_size_overflow;
  }
  const int64_t length = length_of_clip(analysis, sample_count);
  if (length < analysis->min_length) {
    return quern_status_input_too_small;
  }
  return quern_check_frame_count(analysis, quern_count_frames(&analysis->grid, length),
                                 frame_count);
}

enum quern_status quern_get_analysis_workspace_size(const struct quern_analysis* analysis,
                                                    size_t sample_count, size_t thread_count,
                                                    size_t* workspace_size) {
  size_t frame_count = 0;
  QUERN_RETURN_IF_ERROR(quern_get_analysis_frames(analysis, sample_count, &frame_count));
  return quern_size_workspace(quern_analysis_scratch_size(analysis), thread_count, workspace_size);
}

struct job {
  const struct quern_analysis* analysis;
  struct quern_clip clip;
  size_t frame_count;
  struct quern_features output;
};

static void analyze_task(const void* context, size_t task, void* scratch) {
  const struct job* job = context;
  const size_t first = task * frames_per_task;
  const size_t end = size_min(first + frames_per_task, job->frame_count);
  struct quern_features output = job->output;
  output.data += first * output.frame_stride;
  quern_analyze_frames(job->analysis, &job->clip, (int64_t)first, (int64_t)end, output, scratch);
}

enum quern_status quern_run_analysis(const struct quern_analysis* analysis, size_t sample_count,
                                     const void* samples, float* output, void* workspace,
                                     size_t workspace_size, const struct quern_threads* threads) {
  size_t frame_count = 0;
  QUERN_RETURN_IF_ERROR(quern_get_analysis_frames(analysis, sample_count, &frame_count));
  struct quern_workers workers;
  QUERN_RETURN_IF_ERROR(quern_prepare_workers(quern_analysis_scratch_size(analysis), workspace,
                                              workspace_size, threads, &workers));
  QUERN_RETURN_IF_ERROR(quern_check_clip_buffers(
      samples, sample_count * size_of_type(analysis->sample_type), output,
      frame_count * analysis->frame_values * sizeof(float), workspace, workspace_size));
  const int64_t length = length_of_clip(analysis, sample_count);
  const struct job job = {
      analysis,
      {samples, analysis->sample_type, 0, position_min((int64_t)sample_count, length), length},
      frame_count,
      quern_dense_features(analysis, frame_count, output),
  };
  quern_run_tasks(&workers, analyze_task, &job, size_divide_up(frame_count, frames_per_task));
  return quern_status_success;
}
