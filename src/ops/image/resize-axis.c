// Every floating-point operation here is in Pillow's order, which the bits depend on.
#include "src/ops/image/resize-axis.h"

#include <math.h>

// A window's values are needed twice, and the first this many are kept in between.
enum { kept_values = 128 };

struct filter {
  bool cubic;
  size_t input_size;
  double scale;
  double support;
  double step;
};

struct window {
  double centre;
  size_t first;
  size_t last;
};

static struct filter filter_of(const struct quern_resize_axis* axis) {
  const bool cubic = axis->interpolation == quern_interpolation_bicubic;
  const double scale = (double)axis->input_size / (double)axis->resized_size;
  const double stretch = scale > 1 ? scale : 1;
  return (struct filter){cubic, axis->input_size, scale, (cubic ? 2 : 1) * stretch, 1 / stretch};
}

static inline struct window window_of(const struct filter* filter, size_t output) {
  const double centre = ((int32_t)output + 0.5) * filter->scale;
  const int32_t first = (int32_t)(centre - filter->support + 0.5);
  const int32_t last = (int32_t)(centre + filter->support + 0.5);
  return (struct window){centre, first > 0 ? (size_t)first : 0,
                         size_min((size_t)last, filter->input_size)};
}

static inline double value_at(const struct filter* filter, const struct window* window, size_t i) {
  const double x = fabs(((int32_t)(window->first + i) - window->centre + 0.5) * filter->step);
  if (x < 1) {
    return filter->cubic ? (1.5 * x - 2.5) * x * x + 1 : 1 - x;
  }
  return filter->cubic && x < 2 ? (((x - 5) * x + 8) * x - 4) * -0.5 : 0;
}

static void weigh_window(const struct filter* filter, const struct window* window,
                         uint32_t* weights) {
  const size_t count = window->last - window->first;
  double values[kept_values];
  double sum = 0;
  for (size_t i = 0; i < count; i++) {
    const double value = value_at(filter, window, i);
    if (i < kept_values) {
      values[i] = value;
    }
    sum += value;
  }
  for (size_t i = 0; i < count; i++) {
    const double weight = (i < kept_values ? values[i] : value_at(filter, window, i)) / sum;
    weights[i] =
        (uint32_t)(int32_t)(weight * (1 << QUERN_RESIZE_FRACTION_BITS) + copysign(0.5, weight));
  }
}

static size_t start_of(const struct quern_resize_axis* axis, const struct window* window) {
  const size_t start = window->first - axis->first_input;
  return axis->horizontal ? start / 2 * 2 : start;
}

struct quern_resize_axis quern_measure_resize_axis(enum quern_interpolation interpolation,
                                                   bool horizontal, size_t input_size,
                                                   size_t resized_size, size_t output_size) {
  const size_t excess = size_sub(resized_size, output_size);
  const size_t count = resized_size - excess;
  // Half of the excess, rounded half to even.
  const size_t first_kept = excess / 2 + (excess % 4 == 3);
  struct quern_resize_axis axis = {
      .interpolation = interpolation,
      .horizontal = horizontal,
      .input_size = input_size,
      .resized_size = resized_size,
      .first_kept = first_kept,
      .first_output = (output_size - count) / 2,
      .first_input = first_kept,
      .windows = {.input_count = count, .output_count = count},
  };
  if (input_size == resized_size) {
    return axis;
  }
  const struct filter filter = filter_of(&axis);
  axis.first_input = window_of(&filter, first_kept).first;
  axis.windows.input_count = window_of(&filter, first_kept + count - 1).last - axis.first_input;
  for (size_t i = 0; i < count; i++) {
    const struct window window = window_of(&filter, first_kept + i);
    const size_t taps = window.last - axis.first_input - start_of(&axis, &window);
    axis.windows.taps = size_max(axis.windows.taps, taps + taps % 2);
  }
  return axis;
}

void quern_weigh_resize_axis(const struct quern_u8_resize_config* kernels,
                             struct quern_resize_axis* axis, struct quern_scratch* tables) {
  const size_t taps = axis->windows.taps;
  const size_t count = taps != 0 ? axis->windows.output_count : 0;
  uint32_t* starts = quern_carve(tables, count, sizeof(uint32_t));
  uint32_t* weights = quern_carve(tables, size_mul(count, taps), sizeof(uint32_t));
  if (starts == NULL || weights == NULL) {
    return;
  }
  memset(weights, 0, count * taps * sizeof(uint32_t));
  const struct filter filter = filter_of(axis);
  for (size_t i = 0; i < count; i++) {
    const struct window window = window_of(&filter, axis->first_kept + i);
    starts[i] = (uint32_t)start_of(axis, &window);
    weigh_window(&filter, &window,
                 weights + i * taps + (window.first - axis->first_input - starts[i]));
  }
  quern_pack_resize_weights(kernels, count * taps, weights);
  axis->windows.starts = starts;
  axis->windows.weights = weights;
}
