// Designs the resampler's filter, as a polyphase bank or as gains for the bins of a block.
#include <math.h>

#include "src/base/memory.h"
#include "src/ops/audio/resample.h"
#include "src/ops/common/arguments.h"

// A windowed sinc. Time is in samples of the lower rate, and frequency in its Nyquist frequency.
struct low_pass {
  size_t reach;
  double cutoff;
  double beta;
};

// 0.02 dB down at 0.91, and over 120 dB down from 1 on.
static const struct low_pass high_quality = {.reach = 80, .cutoff = 0.948, .beta = 13};

// Beyond this term, even the shortest block would hold a stream back too long.
enum { longest_block_period = 512 };

// The modified Bessel function I0, by its power series in (x/2)².
static double bessel_i0(double half_x_squared) {
  double term = 1;
  double sum = 1;
  for (int k = 1; term > sum * 0x1p-53; k++) {
    term *= half_x_squared / (k * k);
    sum += term;
  }
  return sum;
}

// Samples the filter `density` times in each unit of time, from its centre to its end, scaled so
// that both sides sum to `gain`.
static void sample_half(const struct low_pass* filter, size_t density, double gain, double* half) {
  const size_t last = filter->reach * density;
  const double step = acos(-1.0) * filter->cutoff * (double)filter->reach / (double)last;
  const double shape = filter->beta * filter->beta / 4;
  half[0] = bessel_i0(shape);
  double sum = half[0];
  for (size_t i = 1; i <= last; i++) {
    const double x = (double)i / (double)last;
    const double angle = step * (double)i;
    half[i] = sin(angle) / angle * bessel_i0(shape * (1 - x * x));
    sum += 2 * half[i];
  }
  for (size_t i = 0; i <= last; i++) {
    half[i] *= gain / sum;
  }
}

static void pack_phases(const struct quern_resample* op, const double* half, float* phase,
                        float* weights) {
  for (size_t row = 0; row < op->bank.rows; row++) {
    // The window's last sample meets the filter here, and each earlier one `up` further on.
    uint64_t at = (row * op->down + op->reach) % op->up;
    for (size_t i = op->taps; i-- != 0; at += op->up) {
      const uint64_t distance = at > op->reach ? at - op->reach : op->reach - at;
      phase[i] = distance <= op->reach ? (float)half[distance] : 0.0f;
    }
    op->polyphase->pack(op->taps, op->bank.rows, row, phase, weights);
  }
}

static enum quern_status design_bank(struct quern_resample* op, const struct low_pass* filter) {
  const size_t repeats = size_divide_up(QUERN_POLYPHASE_MIN_PERIOD, op->up);
  const size_t density = size_max(op->up, op->down);
  op->polyphase = quern_get_f32_polyphase_config();
  op->reach = filter->reach * density;
  op->taps = size_max(2 * op->reach / op->up + 1, QUERN_POLYPHASE_MIN_TAPS);
  op->period = repeats * op->up;
  op->period_samples = repeats * op->down;

  const size_t phases = op->period + op->polyphase->tile;
  const size_t rows = op->up == 1 ? 1 : phases;
  uint32_t* starts = quern_allocate(phases, sizeof(uint32_t));
  float* weights =
      quern_allocate(rows * size_round_up(op->taps, op->polyphase->lanes), sizeof(float));
  double* half = quern_allocate(op->reach + 1, sizeof(double));
  float* phase = quern_allocate(op->taps, sizeof(float));
  op->bank = (struct quern_polyphase_bank){.taps = op->taps,
                                           .period = op->period,
                                           .period_samples = op->period_samples,
                                           .starts = starts,
                                           .shared = op->up == 1,
                                           .rows = rows,
                                           .weights = weights};
  const bool allocated = starts != NULL && weights != NULL && half != NULL && phase != NULL;
  if (allocated) {
    for (size_t i = 0; i < phases; i++) {
      starts[i] = (uint32_t)(resample_window_end(op, i) - resample_window_end(op, 0));
    }
    sample_half(filter, density, (double)op->up, half);
    pack_phases(op, half, phase, weights);
  }
  quern_free(half);
  quern_free(phase);
  return allocated ? quern_status_success : quern_status_out_of_memory;
}

// half[0] + 2·sum of half[i]·cos(i·angle), by Clenshaw's recurrence.
static double response(const double* half, size_t last, double angle) {
  const double twice_cosine = 2 * cos(angle);
  double next = 0;
  double after = 0;
  for (size_t i = last; i != 0; i--) {
    const double current = half[i] + twice_cosine * next - after;
    after = next;
    next = current;
  }
  return half[0] + twice_cosine * next - 2 * after;
}

// Each bin's gain also advances the block by `lead` samples, which brings its first whole output
// to the front.
static enum quern_status design_gains(struct quern_resample_blocks* blocks,
                                      const struct low_pass* filter, size_t lead) {
  // The filter passes nothing that could alias at this density.
  const size_t density = 2;
  const size_t last = filter->reach * density;
  const size_t lower_size = size_min(blocks->forward.size, blocks->inverse.size);
  blocks->bins = lower_size / 2;
  blocks->gains = quern_allocate_window(2 * blocks->bins);
  double* half = quern_allocate(last + 1, sizeof(double));
  const bool allocated = blocks->gains != NULL && half != NULL;
  if (allocated) {
    // The inverse FFT divides by its own size, and not by the forward one's.
    sample_half(filter, density, (double)blocks->inverse.size / (double)blocks->forward.size, half);
    for (size_t bin = 0; bin < blocks->bins; bin++) {
      const double turns = 2 * acos(-1.0) * (double)bin;
      const double gain = response(half, last, turns / (double)(lower_size * density));
      const double phase = turns * (double)lead / (double)blocks->forward.size;
      blocks->gains[2 * bin] = (float)(gain * cos(phase));
      blocks->gains[2 * bin + 1] = (float)(gain * sin(phase));
    }
  }
  quern_free(half);
  return allocated ? quern_status_success : quern_status_out_of_memory;
}

// A block is a whole number of periods of `down` inputs and `up` outputs. Those that the filter
// spans are shared with the next block.
static size_t overlap_periods(const struct quern_resample* op, const struct low_pass* filter) {
  return size_divide_up(2 * filter->reach, size_min(op->up, op->down));
}

// The shortest block that is mostly new samples, or 0 if the ratio does not suit blocks.
static size_t block_periods(const struct quern_resample* op, const struct low_pass* filter) {
  size_t periods = 1;
  while (periods < 3 * overlap_periods(op, filter)) {
    periods *= 2;
  }
  const bool suits = size_min(op->up, op->down) <= longest_block_period &&
                     periods * size_max(op->up, op->down) <= QUERN_MAX_FFT_SIZE;
  return suits ? periods : 0;
}

static enum quern_status design_blocks(struct quern_resample* op, const struct low_pass* filter,
                                       size_t periods) {
  struct quern_resample_blocks* blocks = &op->blocks;
  const size_t step = periods - overlap_periods(op, filter);
  const size_t lead = filter->reach * op->down / size_min(op->up, op->down);
  blocks->kernels = quern_get_f32_rfft_config();
  op->taps = periods * op->down;
  op->reach = (op->taps - lead - 1) * op->up;
  op->group = op->period = step * op->up;
  op->period_samples = step * op->down;
  QUERN_RETURN_IF_ERROR(quern_init_frame_fft(op->taps, &blocks->forward));
  QUERN_RETURN_IF_ERROR(quern_init_frame_fft(periods * op->up, &blocks->inverse));
  return design_gains(blocks, filter, lead);
}

enum quern_status quern_design_resample_filter(struct quern_resample* op,
                                               const struct quern_resample_options* options) {
  op->group = op->taps = op->period = op->period_samples = 1;
  if (op->up == op->down) {
    return quern_status_success;
  }
  if (options->quality == quern_resample_quality_default) {
    return design_bank(op, &(struct low_pass){options->zero_crossings, 1, options->kaiser_beta});
  }
  const size_t periods = block_periods(op, &high_quality);
  return periods != 0 ? design_blocks(op, &high_quality, periods) : design_bank(op, &high_quality);
}

void quern_release_resample_filter(struct quern_resample* op) {
  quern_free((void*)op->bank.starts);
  quern_free((void*)op->bank.weights);
  quern_release_frame_fft(&op->blocks.forward);
  quern_release_frame_fft(&op->blocks.inverse);
  quern_free(op->blocks.gains);
}
