// One channel's way through the resampler: out of the interleaved input, through the filter, and
// into the interleaved output.
#include "src/ops/audio/resample.h"

// The outputs that a bank gives between two interleavings.
enum { bank_results = 1024 };

void quern_read_resample_channel(const struct quern_resample* op, size_t channel, size_t count,
                                 const void* input, float* samples) {
  if (op->sample_type == quern_type_f32 && op->channels == 1) {
    memcpy(samples, input, count * sizeof(float));
    return;
  }
  const struct quern_mix mix = {.channels = op->channels,
                                .first = channel,
                                .end = op->output_channels == 1 ? op->channels : channel + 1,
                                .scale = op->scale};
  if (op->sample_type == quern_type_i16) {
    op->mixer->from_i16(&mix, count, input, samples);
  } else {
    op->mixer->from_f32(&mix, count, input, samples);
  }
}

struct quern_resample_scratch quern_carve_resample_scratch(const struct quern_resample* op,
                                                           struct quern_scratch* memory) {
  const struct quern_resample_blocks* blocks = &op->blocks;
  struct quern_resample_scratch scratch = {0};
  if (op->group == 1) {
    scratch.results =
        quern_carve(memory, op->output_channels > 1 ? bank_results : 0, sizeof(float));
    return scratch;
  }
  const size_t larger = size_max(blocks->forward.size, blocks->inverse.size);
  scratch.results = quern_carve(memory, blocks->inverse.size, sizeof(float));
  scratch.spectrum =
      quern_carve(memory, quern_spectrum_floats(larger, quern_spectrum_complex), sizeof(float));
  scratch.fft =
      quern_carve(memory, size_max(blocks->forward.scratch_count, blocks->inverse.scratch_count),
                  sizeof(float));
  return scratch;
}

// One block at a time, even where several would be faster, so that streams give the same bits.
static void filter_block(const struct quern_resample_blocks* blocks, const float* window,
                         const struct quern_resample_scratch* scratch) {
  const struct quern_frames frame = {.count = 1, .samples = window, .length = blocks->forward.size};
  float* spectrum = scratch->spectrum;
  quern_frame_fft_forward(&blocks->forward, &frame, quern_spectrum_complex, spectrum, 0,
                          scratch->fft);
  blocks->kernels->multiply(blocks->bins, spectrum, blocks->gains, false, quern_spectrum_complex,
                            spectrum);
  const size_t floats = quern_spectrum_floats(blocks->inverse.size, quern_spectrum_complex);
  memset(spectrum + 2 * blocks->bins, 0, (floats - 2 * blocks->bins) * sizeof(float));
  quern_frame_fft_inverse(&blocks->inverse, 1, spectrum, 0, NULL, scratch->results, 0,
                          scratch->fft);
}

static void filter_samples(const struct quern_resample* op, size_t first, size_t count,
                           const float* window, float* output) {
  if (op->up == op->down) {
    memcpy(output, window, count * sizeof(float));
  } else {
    op->polyphase->ukernel(&op->bank, first % op->period, count, window, output);
  }
}

static void interleave(size_t count, const float* results, size_t channels, float* output) {
  if (channels == 1) {
    memcpy(output, results, count * sizeof(float));
    return;
  }
  for (size_t i = 0; i < count; i++) {
    output[i * channels] = results[i];
  }
}

void quern_resample_outputs(const struct quern_resample* op, size_t first, size_t count,
                            const float* window, float* output,
                            const struct quern_resample_scratch* scratch) {
  if (op->group == 1 && op->output_channels == 1) {
    filter_samples(op, first, count, window, output);
    return;
  }
  const size_t step = op->group == 1 ? bank_results : op->group;
  const uint64_t first_end = resample_window_end(op, first);
  for (size_t done = 0; done < count; done += step) {
    const size_t part = size_min(step, count - done);
    const float* samples = window + (resample_window_end(op, first + done) - first_end);
    if (op->group == 1) {
      filter_samples(op, first + done, part, samples, scratch->results);
    } else {
      filter_block(&op->blocks, samples, scratch);
    }
    interleave(part, scratch->results, op->output_channels, output + done * op->output_channels);
  }
}
