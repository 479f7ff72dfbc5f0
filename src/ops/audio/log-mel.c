#include "src/ops/audio/log-mel.h"

#include <float.h>
#include <math.h>

#include "quern/unary.h"
#include "src/base/memory.h"
#include "src/base/sizes.h"
#include "src/ops/audio/mel-filters.h"
#include "src/ops/audio/spectrogram-stream.h"
#include "src/ops/common/arguments.h"
#include "src/ops/common/buffers.h"
#include "src/ukernels/audio/f32_preemphasis/preemphasis.h"
#include "src/ukernels/elementwise/f32_reduce/reduce.h"
#include "src/ukernels/elementwise/f32_rescale/rescale.h"
#include "src/ukernels/elementwise/f32_vbinary/binary.h"

// Whole vectors, and whole cache lines, on every ISA.
enum { float_alignment = QUERN_CACHE_LINE / sizeof(float) };

struct quern_log_mel {
  struct quern_spectrogram spectrogram;
  const struct quern_f32_mel_config* mel;
  const struct quern_f32_reduce_config* reduce;
  const struct quern_f32_preemphasis_config* emphasis;
  const struct quern_f32_vbinary_config* binary;
  // NULL for no logarithm.
  quern_f32_vlog_ukernel_fn log;
  struct quern_filter_bank bank;
  struct quern_filter* filters;
  // The factor from the natural logarithm to the wanted one, once for each filter.
  float* scales;
  bool remove_mean;
  float preemphasis;
  // Scratch holds the FFT's own, and then these.
  size_t energies_offset;
  size_t spectrum_offset;
  size_t emphasized_offset;
  size_t spectrum_stride;
  // 0 if frames go to the FFT as they are.
  size_t emphasized_stride;
};

static struct quern_frames emphasize(const struct quern_log_mel* op,
                                     const struct quern_frames* frames, float* output) {
  const size_t length = frames->length;
  for (size_t i = 0; i < frames->count; i++) {
    const float* frame = frames->samples + i * frames->stride;
    const float mean = op->remove_mean ? op->reduce->sum(length, frame) / (float)length : 0;
    op->emphasis->ukernel(length, frame, mean, op->preemphasis, output + i * op->emphasized_stride);
  }
  return (struct quern_frames){frames->count, output, op->emphasized_stride, length,
                               frames->window};
}

static void take_log(const struct quern_log_mel* op, size_t count, float* energies) {
  if (op->log != NULL) {
    op->log(count, energies, energies);
  }
}

static void compute_lanes(const struct quern_log_mel* op, const struct quern_frames* frames,
                          uintptr_t next_samples, struct quern_features output, float* scratch) {
  const struct quern_lanes_fft* plan = &op->spectrogram.fft.lanes;
  const size_t lanes = op->mel->lanes;
  float* energies = scratch + op->energies_offset;
  const struct quern_lookahead ahead = {.first_pass = next_samples};
  plan->config->forward_lanes(plan, frames, op->spectrogram.spectrum, scratch, &ahead);
  op->mel->filter_lanes(&op->bank, scratch, energies);
  take_log(op, op->bank.count * lanes, energies);
  if (op->spectrogram.frame_major) {
    plan->config->store_lanes(frames->count, op->bank.count, energies, lanes, op->scales,
                              output.data, output.frame_stride, 0);
  } else {
    op->mel->store_rows(frames->count, op->bank.count, energies, op->scales[0], output.data,
                        output.value_stride);
  }
}

// `spectrum` has room for a vector after its bins.
static void filter_spectrum(const struct quern_log_mel* op, float* spectrum, float* values,
                            size_t value_stride, float* scratch) {
  const size_t count = op->bank.count;
  float* energies = scratch + op->energies_offset;
  memset(spectrum + op->spectrogram.fft.size / 2 + 1, 0, float_alignment * sizeof(float));
  op->mel->filter_one(&op->bank, spectrum, energies);
  take_log(op, count, energies);
  if (value_stride == 1) {
    op->binary->multiply(count, energies, op->scales, values);
  } else {
    for (size_t j = 0; j < count; j++) {
      values[j * value_stride] = energies[j] * op->scales[j];
    }
  }
}

// Filters a frame at a time. The FFT takes one at a time too, unless they are enough for its lanes.
static void compute_each(const struct quern_log_mel* op, const struct quern_frames* frames,
                         struct quern_features output, float* scratch) {
  const struct quern_frame_fft* fft = &op->spectrogram.fft;
  float* spectra = scratch + op->spectrum_offset;
  struct quern_frames group = *frames;
  group.count = frames->count >= fft->min_lane_frames ? frames->count : 1;
  for (size_t first = 0; first < frames->count; first += group.count) {
    group.samples = frames->samples + first * frames->stride;
    quern_frame_fft_forward(fft, &group, op->spectrogram.spectrum, spectra, op->spectrum_stride,
                            scratch);
    for (size_t i = 0; i < group.count; i++) {
      filter_spectrum(op, spectra + i * op->spectrum_stride,
                      output.data + (first + i) * output.frame_stride, output.value_stride,
                      scratch);
    }
  }
}

// Whether the filters can read the FFT's block where it lies. The two families may come from
// different ISAs.
static bool shares_lanes(const struct quern_log_mel* op) {
  return op->mel->lanes == op->spectrogram.fft.block_frames;
}

static void compute_block(const struct quern_spectrogram* spectrogram,
                          const struct quern_frames* samples, struct quern_features output,
                          float* scratch) {
  const struct quern_log_mel* op = (const struct quern_log_mel*)spectrogram;
  const struct quern_frames frames = op->emphasized_stride != 0
                                         ? emphasize(op, samples, scratch + op->emphasized_offset)
                                         : *samples;
  if (frames.count >= spectrogram->fft.min_lane_frames && shares_lanes(op)) {
    const size_t step = samples->count * samples->stride * sizeof(float);
    compute_lanes(op, &frames, (uintptr_t)samples->samples + step, output, scratch);
  } else {
    compute_each(op, &frames, output, scratch);
  }
}

static bool is_between(float value, float low, float high) { return value >= low && value <= high; }

static enum quern_status check_options(const struct quern_log_mel_options* options) {
  QUERN_RETURN_IF_ERROR(quern_check_mel_filters(options));
  if (options->spectrum == quern_spectrum_complex ||
      (unsigned)options->logarithm > quern_logarithm_decibels ||
      (unsigned)options->layout > quern_mel_layout_frame_by_mel) {
    return quern_status_invalid_enum;
  }
  if (!is_between(options->preemphasis, 0, 1) || !is_between(options->log_offset, 0, FLT_MAX) ||
      !is_between(options->log_floor, 0, FLT_MAX)) {
    return quern_status_invalid_parameter;
  }
  return quern_status_success;
}

enum quern_status quern_read_log_mel_options(const struct quern_log_mel_options* options,
                                             struct quern_log_mel_options* read) {
  *read = quern_default_log_mel_options();
  QUERN_RETURN_IF_ERROR(quern_read_options(
      options, QUERN_SIZE_THROUGH(struct quern_log_mel_options, layout), read, sizeof *read));
  return check_options(read);
}

static struct quern_stft_options stft_options_of(const struct quern_log_mel_options* options) {
  struct quern_stft_options stft = quern_default_stft_options();
  stft.fft_size = options->fft_size;
  stft.window_length = options->window_length;
  stft.hop = options->hop;
  stft.clip_length = options->clip_length;
  stft.custom_window = options->custom_window;
  stft.window = options->window;
  stft.framing = options->framing;
  stft.pad_mode = options->pad_mode;
  stft.spectrum = options->spectrum;
  stft.sample_type = options->sample_type;
  stft.i16_scale = options->i16_scale;
  stft.symmetric_window = options->symmetric_window;
  stft.reflect_short_clips = options->reflect_short_clips;
  return stft;
}

static float log_scale(const struct quern_log_mel_options* options) {
  if (options->logarithm == quern_logarithm_decibels) {
    return (float)((options->spectrum == quern_spectrum_power ? 10 : 20) / log(10));
  }
  return options->logarithm == quern_logarithm_base10 ? (float)(1 / log(10)) : 1;
}

static void lay_out_scratch(struct quern_log_mel* op) {
  const struct quern_frame_fft* fft = &op->spectrogram.fft;
  const size_t rows = size_round_up(op->bank.count, float_alignment);
  if (op->remove_mean || op->preemphasis != 0) {
    op->emphasized_stride = size_round_up((size_t)op->spectrogram.grid.length, float_alignment);
  }
  op->energies_offset = size_round_up(fft->scratch_count, float_alignment);
  op->spectrum_offset = op->energies_offset + rows * fft->block_frames;
  op->spectrum_stride = size_round_up(fft->size / 2 + 1, float_alignment) + float_alignment;
  op->emphasized_offset =
      op->spectrum_offset + (shares_lanes(op) ? 1 : fft->block_frames) * op->spectrum_stride;
  op->spectrogram.block_scratch_count =
      op->emphasized_offset + fft->block_frames * op->emphasized_stride;
}

// Returns false if there is no memory.
static bool init_log_mel(const struct quern_log_mel_options* options, struct quern_log_mel* op) {
  op->reduce = quern_get_f32_reduce_config();
  op->emphasis = quern_get_f32_preemphasis_config();
  op->binary = quern_get_f32_vbinary_config();
  op->filters = quern_build_mel_filters(options, op->mel->lanes);
  op->scales = quern_allocate_window(options->mel_count);
  if (op->filters == NULL || op->scales == NULL) {
    return false;
  }
  for (size_t i = 0; i < options->mel_count; i++) {
    op->scales[i] = log_scale(options);
  }
  op->log =
      options->logarithm != quern_logarithm_none ? quern_get_f32_vlog_config()->ukernel : NULL;
  op->bank = (struct quern_filter_bank){options->mel_count, op->filters, options->log_offset,
                                        options->log_floor};
  op->remove_mean = options->remove_mean;
  op->preemphasis = options->preemphasis;
  lay_out_scratch(op);

  float silence = fmaxf(options->log_offset, options->log_floor);
  take_log(op, 1, &silence);
  op->spectrogram.silence = silence * op->scales[0];
  op->spectrogram.compute_block = compute_block;
  op->spectrogram.frame_values = options->mel_count;
  op->spectrogram.frame_major = options->layout == quern_mel_layout_frame_by_mel;
  return true;
}

enum quern_status quern_create_log_mel_with(const struct quern_f32_mel_config* mel,
                                            const struct quern_log_mel_options* options,
                                            struct quern_log_mel** op) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  struct quern_log_mel_options read;
  QUERN_RETURN_IF_ERROR(quern_read_log_mel_options(options, &read));
  read.fft_size = quern_choose_fft_size(read.fft_size, read.window_length);
  if (read.floor_only_for_logarithm && read.logarithm == quern_logarithm_none) {
    read.log_floor = 0;
  }
  const struct quern_stft_options stft = stft_options_of(&read);
  struct quern_spectrogram* spectrogram = NULL;
  // The filters take frames in lanes as they are, and each has work of its own for a frame alone.
  const double lane_saving = 0.25 * (double)read.fft_size + 10 * (double)read.mel_count;
  QUERN_RETURN_IF_ERROR(quern_create_spectrogram(&stft, lane_saving, sizeof **op, &spectrogram));
  struct quern_log_mel* created = (struct quern_log_mel*)spectrogram;
  created->mel = mel;
  if (!init_log_mel(&read, created)) {
    quern_delete_log_mel(created);
    return quern_status_out_of_memory;
  }
  *op = created;
  return quern_status_success;
}

enum quern_status quern_create_log_mel(const struct quern_log_mel_options* options,
                                       struct quern_log_mel** op) {
  return quern_create_log_mel_with(quern_get_f32_mel_config(), options, op);
}

void quern_delete_log_mel(struct quern_log_mel* op) {
  if (op != NULL) {
    quern_free(op->filters);
    quern_free(op->scales);
    quern_delete_spectrogram(&op->spectrogram);
  }
}

enum quern_status quern_get_log_mel_output_frames(const struct quern_log_mel* op, size_t length,
                                                  size_t* frame_count) {
  return quern_get_spectrogram_frames((const void*)op, length, frame_count);
}

enum quern_status quern_get_log_mel_workspace_size(const struct quern_log_mel* op, size_t length,
                                                   size_t thread_count, size_t* workspace_size) {
  return quern_get_spectrogram_workspace_size((const void*)op, length, thread_count,
                                              workspace_size);
}

enum quern_status quern_run_log_mel(const struct quern_log_mel* op, size_t length,
                                    const void* input, float* output, void* workspace,
                                    size_t workspace_size, const struct quern_threads* threads) {
  return quern_run_log_mel_batch(op, 1, length, input, 0, output, 0, workspace, workspace_size,
                                 threads);
}

enum quern_status quern_run_log_mel_batch(const struct quern_log_mel* op, size_t batch,
                                          size_t length, const void* input, size_t input_stride,
                                          float* output, size_t output_stride, void* workspace,
                                          size_t workspace_size,
                                          const struct quern_threads* threads) {
  const struct quern_clips clips = {batch, length, input, input_stride, output, output_stride};
  return quern_run_spectrogram((const void*)op, &clips, workspace, workspace_size, threads);
}

enum quern_status quern_create_log_mel_stream(const struct quern_log_mel* op,
                                              struct quern_log_mel_stream** stream) {
  if (stream == NULL) {
    return quern_status_null_pointer;
  }
  struct quern_spectrogram_stream* created = NULL;
  QUERN_RETURN_IF_ERROR(quern_create_spectrogram_stream((const void*)op, &created));
  *stream = (void*)created;
  return quern_status_success;
}

enum quern_status quern_get_log_mel_stream_push_count(const struct quern_log_mel_stream* stream,
                                                      size_t input_count, size_t* output_count) {
  return quern_get_spectrogram_push_count((const void*)stream, input_count, output_count);
}

enum quern_status quern_get_log_mel_stream_flush_count(const struct quern_log_mel_stream* stream,
                                                       size_t* output_count) {
  return quern_get_spectrogram_flush_count((const void*)stream, output_count);
}

enum quern_status quern_push_log_mel_stream(struct quern_log_mel_stream* stream, size_t input_count,
                                            const void* input, size_t output_capacity,
                                            float* output, size_t* output_count) {
  return quern_push_spectrogram_stream((void*)stream, input_count, input, output_capacity, output,
                                       output_count);
}

enum quern_status quern_flush_log_mel_stream(struct quern_log_mel_stream* stream,
                                             size_t output_capacity, float* output,
                                             size_t* output_count) {
  return quern_flush_spectrogram_stream((void*)stream, output_capacity, output, output_count);
}

enum quern_status quern_get_log_mel_stream_dropped_count(const struct quern_log_mel_stream* stream,
                                                         uint64_t* sample_count) {
  return quern_get_spectrogram_dropped_count((const void*)stream, sample_count);
}

enum quern_status quern_reset_log_mel_stream(struct quern_log_mel_stream* stream) {
  return quern_reset_spectrogram_stream((void*)stream);
}

void quern_delete_log_mel_stream(struct quern_log_mel_stream* stream) { quern_free(stream); }

static enum quern_status clamp(size_t count, const float* input, float range, float offset,
                               float scale, float* output) {
  const size_t size = size_mul(count, sizeof(float));
  const struct quern_span spans[] = {quern_in_place_span(input, size),
                                     quern_output_span(output, size)};
  QUERN_RETURN_IF_ERROR(quern_check_spans(QUERN_COUNT_OF(spans), spans));
  if (!is_between(range, 0, INFINITY)) {
    return quern_status_invalid_parameter;
  }
  const float peak = quern_get_f32_reduce_config()->peak(count, input);
  quern_get_f32_rescale_config()->ukernel(count, input, peak - range, offset, scale, output);
  return quern_status_success;
}

enum quern_status quern_clamp_log_mel(size_t count, const float* input, float range,
                                      float* output) {
  return clamp(count, input, range, 0, 1, output);
}

enum quern_status quern_clamp_whisper_log_mel(size_t count, const float* input, float* output) {
  return clamp(count, input, 8, 4, 0.25f, output);
}
