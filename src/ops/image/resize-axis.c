// Every floating-point operation here is in Pillow's or OpenCV's order, which the bits depend on.
#include "src/ops/image/resize-axis.h"

#include <math.h>

// A window's values are needed twice, and the first this many are kept in between.
enum { kept_values = 128 };

struct filter {
  enum quern_interpolation interpolation;
  // The distance at which it ends, before it is stretched.
  double reach;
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
  const enum quern_interpolation kind = axis->interpolation;
  const double reach = kind == quern_interpolation_lanczos   ? 3
                       : kind == quern_interpolation_bicubic ? 2
                                                             : 1;
  const double scale = (double)axis->input_size / (double)axis->resized_size;
  const double stretch = scale > 1 ? scale : 1;
  return (struct filter){kind, reach, axis->input_size, scale, reach * stretch, 1 / stretch};
}

static inline double distance_of(const struct filter* filter, double centre, size_t input) {
  return fabs(((int32_t)input - centre + 0.5) * filter->step);
}

// Pillow's window may end on a weight of 0, which this leaves out.
static inline struct window window_of(const struct filter* filter, size_t output) {
  const double centre = ((int32_t)output + 0.5) * filter->scale;
  const int32_t first = (int32_t)(centre - filter->support + 0.5);
  const size_t last = size_min((size_t)(centre + filter->support + 0.5), filter->input_size);
  return (struct window){centre, first > 0 ? (size_t)first : 0,
                         last - (distance_of(filter, centre, last - 1) >= filter->reach)};
}

static double sinc(double x) {
  const double angle = x * 3.14159265358979323846;
  return x == 0 ? 1 : sin(angle) / angle;
}

static inline double value_at(const struct filter* filter, const struct window* window, size_t i) {
  const double x = distance_of(filter, window->centre, window->first + i);
  if (x >= filter->reach) {
    return 0;
  }
  if (filter->interpolation == quern_interpolation_bicubic) {
    return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : (((x - 5) * x + 8) * x - 4) * -0.5;
  }
  return filter->interpolation == quern_interpolation_lanczos ? sinc(x) * sinc(x / 3) : 1 - x;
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

struct quern_resize_sample quern_sample_resize_axis(const struct quern_resize_axis* axis,
                                                    size_t output) {
  const double scale = 1 / ((double)axis->resized_size / (double)axis->input_size);
  const size_t last = axis->input_size - 1;
  if (axis->interpolation == quern_interpolation_opencv_nearest) {
    return (struct quern_resize_sample){size_min((size_t)((double)output * scale), last), 0};
  }
  const double centre = scale * ((double)output + 0.5) - 0.5;
  const uint64_t steps = centre > 0 ? (uint64_t)llrint(centre * 256) : 0;
  return steps / 256 < last ? (struct quern_resize_sample){(size_t)(steps / 256), (uint8_t)steps}
                            : (struct quern_resize_sample){last, 0};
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
  if (quern_is_opencv_interpolation(interpolation)) {
    const struct quern_resize_sample last = quern_sample_resize_axis(&axis, first_kept + count - 1);
    axis.first_input = quern_sample_resize_axis(&axis, first_kept).index;
    axis.windows.input_count = last.index + (last.next_weight != 0) + 1 - axis.first_input;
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
  struct quern_resize_window* each = quern_carve(tables, count, sizeof *each);
  uint32_t* weights = quern_carve(tables, size_mul(count, taps), sizeof(uint32_t));
  if (each == NULL || weights == NULL) {
    return;
  }
  memset(weights, 0, count * taps * sizeof(uint32_t));
  const struct filter filter = filter_of(axis);
  for (size_t i = 0; i < count; i++) {
    const struct window window = window_of(&filter, axis->first_kept + i);
    const size_t start = start_of(axis, &window);
    each[i] = (struct quern_resize_window){
        .start = (uint32_t)start,
        .taps = (uint32_t)(window.last - axis->first_input - start),
    };
    weigh_window(&filter, &window, weights + i * taps + (window.first - axis->first_input - start));
    if (axis->horizontal) {
      quern_pack_horizontal_weights(kernels, &each[i], weights + i * taps);
    } else {
      quern_pack_vertical_weights(kernels, each[i].taps, weights + i * taps);
    }
  }
  axis->windows.each = each;
  axis->windows.weights = weights;
}
