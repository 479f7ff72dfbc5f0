#include "src/ops/audio/cepstrum.h"

#include <math.h>

#include "src/base/memory.h"
#include "src/base/sizes.h"

static const double pi = 3.141592653589793;

static double row_scale(const struct quern_mfcc_options* options, size_t mel_count, size_t i) {
  const double lifter = options->lifter;
  const double position = (double)i + (options->lifter_counts_from_one ? 1 : 0);
  const double lift = lifter != 0 ? 1 + lifter / 2 * sin(pi * position / lifter) : 1;
  return lift * sqrt((i != 0 || options->htk_order ? 2 : 1) / (double)mel_count);
}

struct quern_filter* quern_build_cepstrum_filters(const struct quern_mfcc_options* options,
                                                  size_t mel_count, size_t lanes) {
  const size_t count = options->coefficient_count;
  const size_t stride = size_round_up(mel_count, lanes);
  const size_t filters_size = size_round_up(count * sizeof(struct quern_filter), QUERN_CACHE_LINE);
  void* memory = quern_allocate(filters_size + count * stride * sizeof(float), 1);
  if (memory == NULL) {
    return NULL;
  }
  struct quern_filter* filters = memory;
  float* weights = (float*)memory + filters_size / sizeof(float);
  for (size_t place = 0; place < count; place++, weights += stride) {
    const size_t i = options->htk_order ? (place + 1) % count : place;
    const double scale = row_scale(options, mel_count, i);
    for (size_t m = 0; m < stride; m++) {
      const double angle = pi * (double)i * ((double)m + 0.5) / (double)mel_count;
      weights[m] = m < mel_count ? (float)(scale * cos(angle)) : 0;
    }
    filters[place] = (struct quern_filter){0, (uint32_t)mel_count, weights};
  }
  return filters;
}
