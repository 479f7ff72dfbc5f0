// Turns the two masks of a separable u8 filter into fixed point. Each pair of inputs takes the mean
// of its two weights, so a mask that is not symmetric simply shows too large an error.
#include <math.h>

#include "src/base/sizes.h"
#include "src/ops/image/filter2d.h"

// What the vertical pass multiplies by its weights is 64 times a sum of two pixels, in Q15.
enum { vertical_steps = 512, largest_term = 64 * 2 * UINT8_MAX };

struct axis {
  const float* weights;
  size_t size;
  // What a weight of 1 becomes.
  double scale;
};

static size_t pairs_of(const struct axis* axis) { return (axis->size + 1) / 2; }

// A middle input is paired with itself.
static double weight_of(const struct axis* axis, size_t i) {
  return 2 * i + 1 == axis->size ? axis->weights[i] / 2.0 : axis->weights[i];
}

static double folded(const struct axis* axis, size_t k) {
  return round((weight_of(axis, k) + weight_of(axis, axis->size - 1 - k)) / 2 * axis->scale);
}

// Lowers the scale until each weight fits 16 bits, and their magnitudes add up to at most `total`.
static bool fit_scale(struct axis* axis, double total) {
  for (int bits = 24; bits >= 0; bits--) {
    axis->scale = ldexp(1, bits);
    double sum = 0;
    for (size_t k = 0; k < pairs_of(axis) && sum <= total; k++) {
      const double magnitude = fabs(folded(axis, k));
      sum += magnitude <= INT16_MAX ? magnitude : INFINITY;
    }
    if (sum <= total) {
      return true;
    }
  }
  return false;
}

struct sums {
  double weights;
  double magnitudes;
  // Of the differences between the weights and their folded forms.
  double errors;
};

static struct sums sums_of(const struct axis* axis) {
  struct sums sums = {0, 0, 0};
  for (size_t i = 0; i < axis->size; i++) {
    const double inputs = 2 * i + 1 == axis->size ? 2 : 1;
    const double weight = folded(axis, size_min(i, axis->size - 1 - i)) / axis->scale * inputs;
    sums.weights += axis->weights[i];
    sums.magnitudes += fabsf(axis->weights[i]);
    sums.errors += fabs(weight - axis->weights[i]);
  }
  return sums;
}

static uint32_t pack_two(const struct axis* axis, size_t first, size_t second) {
  return (uint16_t)(int16_t)folded(axis, first) | (uint32_t)(int16_t)folded(axis, second) << 16;
}

void quern_fold_filter_masks(const float* vertical, const float* horizontal, uint32_t* packed,
                             struct quern_filter2d* op) {
  struct axis down = {vertical, op->options.mask_height, 0};
  struct axis across = {horizontal, op->options.mask_width, 0};
  // Once centred, two of the line's values must add up within 16 bits, rounding included.
  const double room = (INT16_MAX - 2 - (double)pairs_of(&down)) * 0x1p15 / largest_term;
  if (!fit_scale(&down, room) || !fit_scale(&across, UINT16_MAX)) {
    return;
  }
  const double line_unit = vertical_steps / down.scale;
  const struct sums v = sums_of(&down);
  const struct sums h = sums_of(&across);
  double line_error = v.errors * UINT8_MAX;
  double middle = 0;
  for (size_t k = 0; k < pairs_of(&down); k++) {
    line_error += fmod(folded(&down, k), vertical_steps) != 0 ? line_unit / 2 : 0;
    middle += folded(&down, k) * largest_term / 0x1p16;
  }
  const double largest = 0x1p14 * line_unit;
  const double f32_error = 0x1p-21 * (largest * h.magnitudes + UINT8_MAX);
  if (line_error * h.magnitudes + largest * h.errors + f32_error > QUERN_FILTER_U8_ERROR) {
    return;
  }

  op->folded = (struct quern_folded_mask){
      .height = down.size,
      .width = across.size,
      .step = op->options.channels,
      .vertical = packed,
      .horizontal = packed + pairs_of(&down),
      .offset = (int16_t)-round(middle),
      .unit = (float)(line_unit / across.scale),
      .bias = (float)(round(middle) * line_unit * h.weights),
  };
  for (size_t k = 0; k < pairs_of(&down); k++) {
    *packed++ = pack_two(&down, k, k);
  }
  for (size_t k = 0; k < pairs_of(&across); k += 2) {
    *packed++ = pack_two(&across, k, size_min(k + 1, pairs_of(&across) - 1));
  }
}
