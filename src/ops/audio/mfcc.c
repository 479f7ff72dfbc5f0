#include "quern/mfcc.h"

#include <float.h>

#include "src/base/memory.h"
#include "src/base/sizes.h"
#include "src/ops/audio/cepstrum.h"
#include "src/ops/audio/log-mel.h"
#include "src/ops/audio/spectrogram-stream.h"
#include "src/ops/common/arguments.h"
#include "src/ops/common/buffers.h"
#include "src/ukernels/audio/f32_preemphasis/preemphasis.h"
#include "src/ukernels/elementwise/f32_reduce/reduce.h"
#include "src/ukernels/elementwise/f32_rescale/rescale.h"
#include "src/ukernels/elementwise/f32_vbinary/binary.h"

// Whole vectors, and whole cache lines, on every ISA.
enum { float_alignment = QUERN_CACHE_LINE / sizeof(float), clamped_frames_per_task = 256 };

struct quern_mfcc {
  // A copy of the log-mel's, which owns the memory, with another step for a block.
  struct quern_spectrogram spectrogram;
  // Its layout is [frame][mel].
  struct quern_log_mel* log_mel;
  const struct quern_f32_mel_config* mel;
  const struct quern_f32_rescale_config* rescale;
  const struct quern_f32_reduce_config* reduce;
  const struct quern_f32_preemphasis_config* emphasis;
  const struct quern_f32_vbinary_config* binary;
  struct quern_filter_bank dct;
  struct quern_filter* filters;
  size_t mel_count;
  float clamp_range;
  enum quern_mfcc_energy energy;
  size_t energy_place;
  float energy_floor;
  bool remove_mean;
  float preemphasis;
  // Scratch holds the log-mel's own, and then a block's features, one frame's, its coefficients and
  // its samples.
  size_t block_offset;
  size_t features_offset;
  size_t coefficients_offset;
  size_t samples_offset;
};

static const struct quern_spectrogram* log_mel_spectrogram(const struct quern_mfcc* op) {
  return (const struct quern_spectrogram*)op->log_mel;
}

static bool clamps(const struct quern_mfcc* op) { return op->clamp_range != INFINITY; }

static float log_energy(const struct quern_mfcc* op, const float* frame, size_t length,
                        float* samples) {
  const bool is_raw = op->energy == quern_mfcc_energy_raw;
  const float mean = op->remove_mean ? op->reduce->sum(length, frame) / (float)length : 0;
  op->emphasis->ukernel(length, frame, mean, is_raw ? 0 : op->preemphasis, samples);
  if (!is_raw) {
    op->binary->multiply(length, samples, op->spectrogram.window, samples);
  }
  op->binary->multiply(length, samples, samples, samples);
  const float energy = op->reduce->sum(length, samples);
  return logf(energy < op->energy_floor ? op->energy_floor : energy);
}

// From [frame][mel] features, which are first raised to `least`.
static void take_cepstra(const struct quern_mfcc* op, size_t frame_count, const float* features,
                         float least, struct quern_features output, float* scratch) {
  float* padded = scratch + op->features_offset;
  float* coefficients = scratch + op->coefficients_offset;
  memset(padded + op->mel_count, 0, float_alignment * sizeof(float));
  for (size_t t = 0; t < frame_count; t++) {
    op->rescale->ukernel(op->mel_count, features + t * op->mel_count, least, 0, 1, padded);
    op->mel->filter_one(&op->dct, padded, coefficients);
    for (size_t i = 0; i < op->dct.count; i++) {
      output.data[t * output.frame_stride + i * output.value_stride] = coefficients[i];
    }
  }
}

static void compute_block(const struct quern_spectrogram* spectrogram,
                          const struct quern_frames* frames, struct quern_features output,
                          float* scratch) {
  const struct quern_mfcc* op = (const struct quern_mfcc*)spectrogram;
  const struct quern_spectrogram* log_mel = log_mel_spectrogram(op);
  float* features = scratch + op->block_offset;
  log_mel->compute_block(log_mel, frames, quern_dense_features(log_mel, frames->count, features),
                         scratch);
  take_cepstra(op, frames->count, features, -INFINITY, output, scratch);
  for (size_t t = 0; op->energy != quern_mfcc_energy_none && t < frames->count; t++) {
    output.data[t * output.frame_stride + op->energy_place * output.value_stride] = log_energy(
        op, frames->samples + t * frames->stride, frames->length, scratch + op->samples_offset);
  }
}

static enum quern_status check_options(const struct quern_mfcc_options* options,
                                       const struct quern_log_mel_options* log_mel) {
  if (options->coefficient_count == 0 || options->coefficient_count > log_mel->mel_count) {
    return quern_status_invalid_channels;
  }
  if ((unsigned)options->energy > quern_mfcc_energy_windowed) {
    return quern_status_invalid_enum;
  }
  const bool has_energy = options->energy != quern_mfcc_energy_none;
  if (!(options->clamp_range >= (has_energy ? INFINITY : 0) && options->lifter >= 0 &&
        options->lifter <= FLT_MAX && options->energy_floor >= 0 &&
        options->energy_floor <= FLT_MAX)) {
    return quern_status_invalid_parameter;
  }
  return quern_status_success;
}

static void lay_out_scratch(struct quern_mfcc* op) {
  struct quern_spectrogram* spectrogram = &op->spectrogram;
  const size_t row = size_round_up(op->mel_count, float_alignment);
  op->block_offset = size_round_up(spectrogram->block_scratch_count, float_alignment);
  op->features_offset = op->block_offset + spectrogram->fft.block_frames * row;
  op->coefficients_offset = op->features_offset + row + float_alignment;
  op->samples_offset = op->coefficients_offset + row;
  spectrogram->block_scratch_count =
      op->samples_offset + size_round_up((size_t)spectrogram->grid.length, float_alignment);
}

static enum quern_status init_mfcc(const struct quern_mfcc_options* options,
                                   struct quern_log_mel_options log_mel, struct quern_mfcc* op) {
  const bool frame_major = log_mel.layout == quern_mel_layout_frame_by_mel;
  log_mel.struct_size = sizeof log_mel;
  log_mel.layout = quern_mel_layout_frame_by_mel;
  QUERN_RETURN_IF_ERROR(quern_create_log_mel(&log_mel, &op->log_mel));
  op->filters = quern_build_cepstrum_filters(options, op->mel_count, op->mel->lanes);
  if (op->filters == NULL) {
    return quern_status_out_of_memory;
  }
  op->dct = (struct quern_filter_bank){options->coefficient_count, op->filters, 0, -INFINITY};
  op->spectrogram = *log_mel_spectrogram(op);
  op->spectrogram.compute_block = compute_block;
  op->spectrogram.frame_values = options->coefficient_count;
  op->spectrogram.frame_major = frame_major;
  op->spectrogram.computes_silence = true;
  lay_out_scratch(op);
  return quern_status_success;
}

enum quern_status quern_create_mfcc(const struct quern_mfcc_options* options,
                                    struct quern_mfcc** op) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  struct quern_mfcc_options read = quern_default_mfcc_options();
  struct quern_log_mel_options log_mel;
  QUERN_RETURN_IF_ERROR(quern_read_options(
      options, QUERN_SIZE_THROUGH(struct quern_mfcc_options, htk_order), &read, sizeof read));
  QUERN_RETURN_IF_ERROR(quern_read_log_mel_options(read.log_mel, &log_mel));
  QUERN_RETURN_IF_ERROR(check_options(&read, &log_mel));
  struct quern_mfcc* created = quern_allocate(1, sizeof *created);
  if (created == NULL) {
    return quern_status_out_of_memory;
  }
  *created = (struct quern_mfcc){
      .mel = quern_get_f32_mel_config(),
      .rescale = quern_get_f32_rescale_config(),
      .reduce = quern_get_f32_reduce_config(),
      .emphasis = quern_get_f32_preemphasis_config(),
      .binary = quern_get_f32_vbinary_config(),
      .mel_count = log_mel.mel_count,
      .clamp_range = read.clamp_range,
      .energy = read.energy,
      .energy_place = read.htk_order ? read.coefficient_count - 1 : 0,
      .energy_floor = fmaxf(read.energy_floor, FLT_EPSILON),
      .remove_mean = log_mel.remove_mean,
      .preemphasis = log_mel.preemphasis,
  };
  const enum quern_status status = init_mfcc(&read, log_mel, created);
  if (status != quern_status_success) {
    quern_delete_mfcc(created);
    return status;
  }
  *op = created;
  return quern_status_success;
}

void quern_delete_mfcc(struct quern_mfcc* op) {
  if (op != NULL) {
    quern_delete_log_mel(op->log_mel);
    quern_free(op->filters);
    quern_free(op);
  }
}

enum quern_status quern_get_mfcc_output_frames(const struct quern_mfcc* op, size_t length,
                                               size_t* frame_count) {
  return quern_get_spectrogram_frames((const void*)op, length, frame_count);
}

// The bytes after the threads' scratch, in which a clip's features wait for their clamp.
static size_t features_size(const struct quern_mfcc* op, size_t frame_count) {
  return clamps(op)
             ? size_add(size_mul3(frame_count, op->mel_count, sizeof(float)), QUERN_CACHE_LINE)
             : 0;
}

enum quern_status quern_get_mfcc_workspace_size(const struct quern_mfcc* op, size_t length,
                                                size_t thread_count, size_t* workspace_size) {
  size_t frame_count = 0;
  size_t size = 0;
  QUERN_RETURN_IF_ERROR(quern_get_mfcc_output_frames(op, length, &frame_count));
  QUERN_RETURN_IF_ERROR(
      quern_get_spectrogram_workspace_size(&op->spectrogram, length, thread_count, &size));
  size = size_add(size, features_size(op, frame_count));
  if (!size_fits(size, 1)) {
    return quern_status_size_overflow;
  }
  if (workspace_size == NULL) {
    return quern_status_null_pointer;
  }
  *workspace_size = size;
  return quern_status_success;
}

struct clamped_clip {
  const struct quern_mfcc* op;
  size_t frame_count;
  const float* features;
  float least;
  struct quern_features output;
};

static void finish_clamped(const void* context, size_t task, void* scratch) {
  const struct clamped_clip* clip = context;
  const size_t first = task * clamped_frames_per_task;
  struct quern_features output = clip->output;
  output.data += first * output.frame_stride;
  take_cepstra(clip->op, size_min(clamped_frames_per_task, clip->frame_count - first),
               clip->features + first * clip->op->mel_count, clip->least, output, scratch);
}

static enum quern_status run_clamped(const struct quern_mfcc* op, const struct quern_clips* clips,
                                     char* workspace, size_t workspace_size,
                                     const struct quern_threads* threads) {
  size_t frame_count = 0;
  size_t needed = 0;
  struct quern_span spans[3];
  QUERN_RETURN_IF_ERROR(quern_list_clip_spans(&op->spectrogram, clips, &frame_count, spans));
  QUERN_RETURN_IF_ERROR(
      quern_get_mfcc_workspace_size(op, clips->length, quern_count_threads(threads), &needed));
  if (workspace_size < needed) {
    return quern_status_workspace_too_small;
  }
  if (workspace == NULL) {
    return quern_status_null_pointer;
  }
  const size_t clip_count = frame_count != 0 ? clips->count : 0;
  const size_t offset = needed - features_size(op, frame_count);
  spans[2] = quern_output_span(workspace + offset, clip_count != 0 ? needed - offset : 0);
  struct quern_workers workers;
  QUERN_RETURN_IF_ERROR(quern_check_run(QUERN_COUNT_OF(spans), spans,
                                        quern_spectrogram_scratch_size(&op->spectrogram), workspace,
                                        offset, threads, &workers));

  float* features = (void*)quern_align_scratch(workspace + offset);
  for (size_t i = 0; i < clip_count; i++) {
    const void* samples = quern_samples_of_clip(&op->spectrogram, clips, i);
    quern_compute_clips(log_mel_spectrogram(op),
                        &(struct quern_clips){1, clips->length, samples, 0, features, 0},
                        frame_count, &workers);
    const struct clamped_clip clip = {
        op, frame_count, features,
        op->reduce->peak(frame_count * op->mel_count, features) - op->clamp_range,
        quern_dense_features(&op->spectrogram, frame_count,
                             clips->output + i * clips->output_stride)};
    quern_run_tasks(&workers, finish_clamped, &clip,
                    size_divide_up(frame_count, clamped_frames_per_task));
  }
  return quern_status_success;
}

enum quern_status quern_run_mfcc_batch(const struct quern_mfcc* op, size_t batch, size_t length,
                                       const void* input, size_t input_stride, float* output,
                                       size_t output_stride, void* workspace, size_t workspace_size,
                                       const struct quern_threads* threads) {
  const struct quern_clips clips = {batch, length, input, input_stride, output, output_stride};
  return op != NULL && clamps(op)
             ? run_clamped(op, &clips, workspace, workspace_size, threads)
             : quern_run_spectrogram((const void*)op, &clips, workspace, workspace_size, threads);
}

enum quern_status quern_run_mfcc(const struct quern_mfcc* op, size_t length, const void* input,
                                 float* output, void* workspace, size_t workspace_size,
                                 const struct quern_threads* threads) {
  return quern_run_mfcc_batch(op, 1, length, input, 0, output, 0, workspace, workspace_size,
                              threads);
}

enum quern_status quern_create_mfcc_stream(const struct quern_mfcc* op,
                                           struct quern_mfcc_stream** stream) {
  if (stream == NULL) {
    return quern_status_null_pointer;
  }
  if (op != NULL && clamps(op)) {
    return quern_status_invalid_parameter;
  }
  struct quern_spectrogram_stream* created = NULL;
  QUERN_RETURN_IF_ERROR(quern_create_spectrogram_stream((const void*)op, &created));
  *stream = (void*)created;
  return quern_status_success;
}

enum quern_status quern_get_mfcc_stream_push_count(const struct quern_mfcc_stream* stream,
                                                   size_t input_count, size_t* output_count) {
  return quern_get_spectrogram_push_count((const void*)stream, input_count, output_count);
}

enum quern_status quern_get_mfcc_stream_flush_count(const struct quern_mfcc_stream* stream,
                                                    size_t* output_count) {
  return quern_get_spectrogram_flush_count((const void*)stream, output_count);
}

enum quern_status quern_push_mfcc_stream(struct quern_mfcc_stream* stream, size_t input_count,
                                         const void* input, size_t output_capacity, float* output,
                                         size_t* output_count) {
  return quern_push_spectrogram_stream((void*)stream, input_count, input, output_capacity, output,
                                       output_count);
}

enum quern_status quern_flush_mfcc_stream(struct quern_mfcc_stream* stream, size_t output_capacity,
                                          float* output, size_t* output_count) {
  return quern_flush_spectrogram_stream((void*)stream, output_capacity, output, output_count);
}

enum quern_status quern_get_mfcc_stream_dropped_count(const struct quern_mfcc_stream* stream,
                                                      uint64_t* sample_count) {
  return quern_get_spectrogram_dropped_count((const void*)stream, sample_count);
}

enum quern_status quern_reset_mfcc_stream(struct quern_mfcc_stream* stream) {
  return quern_reset_spectrogram_stream((void*)stream);
}

void quern_delete_mfcc_stream(struct quern_mfcc_stream* stream) { quern_free(stream); }
