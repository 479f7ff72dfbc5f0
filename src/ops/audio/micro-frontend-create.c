// The microfrontend's tables. Each float expression rounds where upstream's does: reordering one
// changes features.
#include <math.h>

#include "src/base/memory.h"
#include "src/base/sizes.h"
#include "src/ops/audio/micro-frontend.h"
#include "src/ops/common/arguments.h"

_Static_assert(QUERN_MAX_MICRO_FRONTEND_WINDOW <= QUERN_MICRO_MAX_FFT_SIZE, "the kernels' limit");

typedef struct quern_micro_frontend_options frontend_options;

// A pinned table takes its functions in double, where every C library agrees after rounding to
// float, and then has the few entries corrected where glibc 2.36's float functions differ.
static bool has_pinned_window(size_t size) { return size == 400 || size == 480; }

static bool has_pinned_filterbank(const frontend_options* options, size_t fft_size) {
  return options->sample_rate == 16000 && fft_size == 512 && options->min_frequency == 125.0f &&
         options->max_frequency == 7500.0f && (options->channels == 32 || options->channels == 40);
}

static uint32_t round_q12(float x) { return (uint32_t)floorf(x * 4096 + 0.5f); }

static enum quern_status build_spectrum(struct quern_micro_frontend* op) {
  struct quern_micro_spectrum* plan = &op->spectrum;
  int16_t* window = quern_allocate(plan->window_length, sizeof(int16_t));
  int16_t* twiddles = quern_allocate(QUERN_MICRO_TWIDDLE_COUNT(plan->fft_size), sizeof(int16_t));
  plan->window = window;
  plan->twiddles = twiddles;
  if (window == NULL || twiddles == NULL) {
    return quern_status_out_of_memory;
  }
  const float step = 3.14159265f * 2 / (float)plan->window_length;
  for (size_t n = 0; n < plan->window_length; n++) {
    const float angle = step * ((float)n + 0.5f);
    const float cosine =
        has_pinned_window(plan->window_length) ? (float)cos((double)angle) : cosf(angle);
    window[n] = (int16_t)round_q12(0.5f - 0.5f * cosine);
  }
  op->kernel->pack_twiddles(plan->fft_size, twiddles);
  return quern_status_success;
}

// Band i lies between edges i and i + 1. Channel c rises over band c and falls over band c + 1.
struct mel_bands {
  bool pinned;
  size_t channels;
  float bin_hz;
  float low;
  float step;
  // The first bin of each band, and then the bin after the last band.
  uint16_t first_bins[QUERN_MAX_MICRO_FRONTEND_CHANNELS + 2];
};

static float to_mel(const struct mel_bands* bands, float hz) {
  const float x = hz / 700;
  return 1127 * (bands->pinned ? (float)log1p((double)x) : log1pf(x));
}

static float bin_mel(const struct mel_bands* bands, size_t bin) {
  return to_mel(bands, (float)bin * bands->bin_hz);
}

static float edge_mel(const struct mel_bands* bands, size_t edge) {
  return bands->low + bands->step * (float)edge;
}

static enum quern_status find_bands(const frontend_options* options, size_t fft_size,
                                    struct mel_bands* bands) {
  const size_t nyquist = fft_size / 2;
  bands->pinned = has_pinned_filterbank(options, fft_size);
  bands->channels = options->channels;
  bands->bin_hz = 0.5f * (float)options->sample_rate / (float)nyquist;
  bands->low = to_mel(bands, options->min_frequency);
  bands->step =
      (to_mel(bands, options->max_frequency) - bands->low) / (float)(options->channels + 1);
  size_t bin = (size_t)(1.5f + options->min_frequency / bands->bin_hz);
  for (size_t i = 0; i < options->channels + 2; i++) {
    while (i != 0 && bin <= nyquist && bin_mel(bands, bin) <= edge_mel(bands, i)) {
      bin++;
    }
    bands->first_bins[i] = (uint16_t)bin;
  }
  return bin <= nyquist ? quern_status_success : quern_status_invalid_frequency_range;
}

static uint32_t channel_weight(const struct mel_bands* bands, size_t channel, size_t bin) {
  static const struct {
    uint16_t channels, bin, falling;
  } corrections[] = {
      {32, 150, 148}, {32, 179, 3285}, {32, 204, 494}, {40, 149, 2471}, {40, 221, 1401}};
  const bool rising = bin < bands->first_bins[channel + 1];
  for (size_t i = 0; bands->pinned && i < sizeof corrections / sizeof corrections[0]; i++) {
    if (corrections[i].channels == bands->channels && corrections[i].bin == bin) {
      return rising ? 4096U - corrections[i].falling : corrections[i].falling;
    }
  }
  const size_t band = rising ? channel : channel + 1;
  const float top = edge_mel(bands, band + 1);
  const float falling = (top - bin_mel(bands, bin)) / (top - edge_mel(bands, band));
  return round_q12(rising ? 1 - falling : falling);
}

static enum quern_status build_filterbank(struct quern_micro_frontend* op,
                                          const struct mel_bands* bands) {
  struct quern_micro_filterbank* bank = &op->filterbank;
  const size_t lanes = op->kernel->lanes;
  bank->groups = size_divide_up(op->channels, lanes);
  uint32_t* vectors = quern_allocate(bank->groups, sizeof(uint32_t));
  uint32_t* starts = quern_allocate(bank->groups * lanes, sizeof(uint32_t));
  bank->vectors = vectors;
  bank->starts = starts;
  if (vectors == NULL || starts == NULL) {
    return quern_status_out_of_memory;
  }
  size_t weight_count = 0;
  op->energy_count = op->spectrum.fft_size / 2;
  for (size_t group = 0; group < bank->groups; group++) {
    size_t widest = 1;
    for (size_t c = group * lanes; c < (group + 1) * lanes; c++) {
      const uint16_t* bins = bands->first_bins + size_min(c, op->channels - 1);
      starts[c] = bins[0];
      widest = size_max(widest, (size_t)bins[2] - bins[0]);
    }
    vectors[group] = (uint32_t)size_divide_up(widest, lanes);
    weight_count += vectors[group] * lanes * lanes;
    op->energy_count =
        size_max(op->energy_count, starts[(group + 1) * lanes - 1] + vectors[group] * lanes);
  }

  uint32_t* weights = quern_allocate(weight_count, sizeof(uint32_t));
  bank->weights = weights;
  if (weights == NULL) {
    return quern_status_out_of_memory;
  }
  memset(weights, 0, weight_count * sizeof(uint32_t));
  for (size_t c = 0; c < op->channels; c++) {
    for (size_t i = 0; starts[c] + i < bands->first_bins[c + 2]; i++) {
      weights[(i / lanes * lanes + c % lanes) * lanes + i % lanes] =
          channel_weight(bands, c, starts[c] + i);
    }
    if ((c + 1) % lanes == 0) {
      weights += vectors[c / lanes] * lanes * lanes;
    }
  }
  return quern_status_success;
}

static int32_t exact_gain(const frontend_options* options, int fraction_bits, uint64_t level) {
  const float noise = ldexpf((float)level, -fraction_bits) + options->pcan_offset;
  const bool pinned = options->pcan_strength == 0.95f && options->pcan_offset == 80.0f &&
                      options->pcan_gain_bits == 21 && fraction_bits == 7;
  const float power = pinned ? (float)pow((double)noise, (double)-options->pcan_strength)
                             : powf(noise, -options->pcan_strength);
  const float gain = ldexpf(power, (int)options->pcan_gain_bits);
  return gain > 32767 ? 32767 : (int32_t)(gain + 0.5f);
}

// Each octave's parabola passes through the exact gain at its start, its middle and its end.
static void build_gains(const frontend_options* options, int fraction_bits,
                        struct quern_micro_denoiser* denoiser) {
  denoiser->silent_gain = (uint32_t)exact_gain(options, fraction_bits, 0);
  for (size_t octave = 0; octave < 32; octave++) {
    const uint64_t level = (uint64_t)1 << octave;
    const int32_t start = exact_gain(options, fraction_bits, level);
    const int32_t middle = exact_gain(options, fraction_bits, level + level / 2) - start;
    const int32_t end = exact_gain(options, fraction_bits, 2 * level) - start;
    const int32_t linear = 4 * middle - end;
    denoiser->gain_constants[octave] = (uint32_t)start;
    denoiser->gain_slopes[octave] = (uint16_t)linear | (uint32_t)(end - linear) << 16;
  }
}

static bool is_share(float x) { return x >= 0 && x <= 1; }
static bool is_magnitude(float x) { return x >= 0 && x < INFINITY; }

// Sets up everything after the filterbank.
static enum quern_status plan_channels(const frontend_options* options,
                                       struct quern_micro_frontend* op) {
  // The bits of gain that the FFT's scaling took away.
  const int correction = __builtin_ctzll(op->spectrum.fft_size) - 6;
  if (options->smoothing_bits > 31 || !is_share(options->even_smoothing) ||
      !is_share(options->odd_smoothing) || !is_share(options->min_signal_remaining) ||
      (options->log && options->log_scale_shift > 10)) {
    return quern_status_invalid_parameter;
  }
  op->denoiser = (struct quern_micro_denoiser){
      .rates = {(uint32_t)(options->even_smoothing * 16384),
                (uint32_t)(options->odd_smoothing * 16384)},
      .keep = (uint32_t)(options->min_signal_remaining * 16384),
      .smoothing_bits = (int)options->smoothing_bits,
      .pcan = options->pcan,
  };
  if (options->pcan) {
    const int fraction_bits = (int)options->smoothing_bits - correction;
    if (!is_magnitude(options->pcan_strength) || !is_magnitude(options->pcan_offset) ||
        options->pcan_gain_bits > 31 || (int)options->pcan_gain_bits < correction + 12 ||
        fraction_bits < 0 || fraction_bits > 31) {
      return quern_status_invalid_parameter;
    }
    op->denoiser.snr_shift = (int)options->pcan_gain_bits - correction - 12;
    build_gains(options, fraction_bits, &op->denoiser);
  }
  if (options->log) {
    op->vlog = quern_get_u32_vlog_config()->ukernel;
    op->log_scale = 1U << options->log_scale_shift;
    op->log_input_shift = correction > 0 ? (uint32_t)correction : 0;
    op->denoiser.output_shift = correction < 0 ? -correction : 0;
  }
  return quern_status_success;
}

static enum quern_status plan_frames(const frontend_options* options,
                                     struct quern_micro_frontend* op) {
  if (options->sample_rate == 0 || options->sample_rate > 1U << 24) {
    return quern_status_invalid_sample_rate;
  }
  const size_t window = size_mul(options->window_ms, options->sample_rate) / 1000;
  if (window < 3 || window > QUERN_MAX_MICRO_FRONTEND_WINDOW) {
    return quern_status_invalid_window;
  }
  op->hop = size_mul(options->hop_ms, options->sample_rate) / 1000;
  if (op->hop == 0 || op->hop > window) {
    return quern_status_invalid_hop;
  }
  op->channels = options->channels;
  if (op->channels == 0 || op->channels > QUERN_MAX_MICRO_FRONTEND_CHANNELS) {
    return quern_status_invalid_channels;
  }
  if (!(options->min_frequency >= 0 && options->min_frequency < options->max_frequency &&
        options->max_frequency <= (float)options->sample_rate)) {
    return quern_status_invalid_frequency_range;
  }
  op->spectrum.window_length = window;
  op->spectrum.fft_size = (size_t)2 << (31 - __builtin_clz((unsigned)window - 1));
  // A transform too short for the widest vectors takes narrower ones.
  size_t index = 0;
  do {
    op->kernel = quern_list_i16_micro_frontend_config(index++);
  } while (op->kernel->min_fft_size > op->spectrum.fft_size);
  return quern_status_success;
}

enum quern_status quern_create_micro_frontend(const struct quern_micro_frontend_options* options,
                                              struct quern_micro_frontend** op) {
  frontend_options settings = quern_default_micro_frontend_options();
  QUERN_RETURN_IF_ERROR(quern_read_options(
      options, QUERN_SIZE_THROUGH(frontend_options, log_scale_shift), &settings, sizeof settings));
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  struct quern_micro_frontend plan = {0};
  struct mel_bands bands = {0};
  QUERN_RETURN_IF_ERROR(plan_frames(&settings, &plan));
  QUERN_RETURN_IF_ERROR(find_bands(&settings, plan.spectrum.fft_size, &bands));
  QUERN_RETURN_IF_ERROR(plan_channels(&settings, &plan));

  struct quern_micro_frontend* created = quern_allocate(1, sizeof plan);
  if (created == NULL) {
    return quern_status_out_of_memory;
  }
  *created = plan;
  if (build_spectrum(created) != quern_status_success ||
      build_filterbank(created, &bands) != quern_status_success) {
    quern_delete_micro_frontend(created);
    return quern_status_out_of_memory;
  }
  *op = created;
  return quern_status_success;
}

void quern_delete_micro_frontend(struct quern_micro_frontend* op) {
  if (op != NULL) {
    quern_free((void*)op->spectrum.window);
    quern_free((void*)op->spectrum.twiddles);
    quern_free((void*)op->filterbank.vectors);
    quern_free((void*)op->filterbank.starts);
    quern_free((void*)op->filterbank.weights);
    quern_free(op);
  }
}
