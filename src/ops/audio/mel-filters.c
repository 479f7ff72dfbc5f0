#include "src/ops/audio/mel-filters.h"

#include <float.h>
#include <math.h>

#include "src/base/memory.h"
#include "src/base/sizes.h"

static double top_frequency(const struct quern_log_mel_options* options) {
  const double nyquist = (double)options->sample_rate / 2;
  return options->max_frequency > 0 ? options->max_frequency : nyquist + options->max_frequency;
}

enum quern_status quern_check_mel_filters(const struct quern_log_mel_options* options) {
  if (options->mel_count == 0 || options->mel_count > QUERN_MAX_MEL_COUNT) {
    return quern_status_invalid_channels;
  }
  if (options->sample_rate == 0) {
    return quern_status_invalid_sample_rate;
  }
  const double top = top_frequency(options);
  const double highest =
      options->filters_may_pass_nyquist ? FLT_MAX : (double)options->sample_rate / 2;
  if (!(options->min_frequency >= 0 && options->min_frequency < top && top <= highest)) {
    return quern_status_invalid_frequency_range;
  }
  if ((unsigned)options->mel_scale > quern_mel_scale_kaldi ||
      (unsigned)options->mel_norm > quern_mel_norm_peak) {
    return quern_status_invalid_enum;
  }
  return quern_status_success;
}

static double mel_of(enum quern_mel_scale scale, double hertz) {
  if (scale != quern_mel_scale_slaney) {
    return 1127 * log1p(hertz / 700);
  }
  return hertz < 1000 ? 3 * hertz / 200 : 15 + 27 * log(hertz / 1000) / log(6.4);
}

static double hertz_of(enum quern_mel_scale scale, double mel) {
  if (scale != quern_mel_scale_slaney) {
    return 700 * expm1(mel / 1127);
  }
  return mel < 15 ? 200 * mel / 3 : 1000 * exp((mel - 15) * log(6.4) / 27);
}

// In Hz. The outer two are exact, so that a bin on either gets no weight at all.
static double edge_at(const struct quern_log_mel_options* options, size_t index) {
  const size_t last = options->mel_count + 1;
  if (index == 0 || index == last) {
    return index == 0 ? options->min_frequency : top_frequency(options);
  }
  const double low = mel_of(options->mel_scale, options->min_frequency);
  const double high = mel_of(options->mel_scale, top_frequency(options));
  return hertz_of(options->mel_scale, low + (high - low) * (double)index / (double)last);
}

// The axis on which the triangles are straight.
static double warp(enum quern_mel_scale scale, double hertz) {
  return scale == quern_mel_scale_kaldi ? mel_of(scale, hertz) : hertz;
}

// Infinite beyond the last bin, which ends any filter.
static double bin_frequency(const struct quern_log_mel_options* options, size_t bin) {
  if (bin > options->fft_size / 2) {
    return INFINITY;
  }
  return (double)bin * (double)options->sample_rate / (double)options->fft_size;
}

// The filter between three edges, given the first bin that is above the lowest.
static struct quern_filter build_filter(const struct quern_log_mel_options* options,
                                        const double edges[3], size_t first_bin, float* weights) {
  const enum quern_mel_scale scale = options->mel_scale;
  const double left = warp(scale, edges[0]);
  const double middle = warp(scale, edges[1]);
  const double right = warp(scale, edges[2]);
  const double height = options->mel_norm == quern_mel_norm_area ? 2 / (edges[2] - edges[0]) : 1;
  size_t count = 0;
  for (; bin_frequency(options, first_bin + count) < edges[2]; count++) {
    const double x = warp(scale, bin_frequency(options, first_bin + count));
    const double rise = (x - left) / (middle - left);
    const double fall = (right - x) / (right - middle);
    weights[count] = (float)(height * fmin(rise, fall));
  }
  return (struct quern_filter){(uint32_t)first_bin, (uint32_t)count, weights};
}

struct quern_filter* quern_build_mel_filters(const struct quern_log_mel_options* options,
                                             size_t lanes) {
  // No bin is inside more than two triangles.
  const size_t weights_size = (options->fft_size + 2 + options->mel_count * lanes) * sizeof(float);
  const size_t filters_size =
      size_round_up(options->mel_count * sizeof(struct quern_filter), QUERN_CACHE_LINE);
  void* memory = quern_allocate(filters_size + weights_size, 1);
  if (memory == NULL) {
    return NULL;
  }
  struct quern_filter* filters = memory;
  float* weights = (float*)memory + filters_size / sizeof(float);
  memset(weights, 0, weights_size);

  double edges[3] = {0, edge_at(options, 0), edge_at(options, 1)};
  size_t first_bin = 0;
  for (size_t i = 0; i < options->mel_count; i++) {
    edges[0] = edges[1];
    edges[1] = edges[2];
    edges[2] = edge_at(options, i + 2);
    while (bin_frequency(options, first_bin) <= edges[0]) {
      first_bin++;
    }
    filters[i] = build_filter(options, edges, first_bin, weights);
    weights += size_round_up(filters[i].bin_count, lanes);
  }
  return filters;
}
