// Taps are numbered from the kernel's end here, so that later ones meet later inputs. With the
// inputs a stride apart, tap t of output o then lies at
// o + padding_before + (t − (kernel − 1))·dilation, and meets an input where the stride divides
// that.
#include "src/ops/nn/conv-transpose2d/phases.h"

#include "quern/conv2d.h"

static size_t reach_of(const struct quern_window_axis* axis) {
  return size_mul(axis->kernel - 1, axis->dilation);
}

enum quern_status quern_make_phases(struct quern_window_axis axis, size_t output_padding,
                                    struct quern_phases* phases) {
  if (output_padding >= size_max(axis.stride, axis.dilation)) {
    return quern_status_invalid_parameter;
  }
  // Euclid's algorithm. Each remainder is its factor times the dilation, modulo the stride.
  int64_t divisor = (int64_t)axis.stride, remainder = (int64_t)axis.dilation;
  int64_t factor = 0, next_factor = 1;
  while (remainder != 0) {
    const int64_t next = divisor % remainder, later = factor - divisor / remainder * next_factor;
    divisor = remainder;
    remainder = next;
    factor = next_factor;
    next_factor = later;
  }
  const size_t tap_step = axis.stride / (size_t)divisor;
  *phases = (struct quern_phases){axis, output_padding, tap_step, axis.dilation / (size_t)divisor,
                                  (size_t)(factor < 0 ? factor + (int64_t)tap_step : factor)};
  return quern_status_success;
}

enum quern_status quern_count_phased_outputs(const struct quern_phases* phases, size_t inputs,
                                             size_t* outputs) {
  const struct quern_window_axis* axis = &phases->axis;
  if (inputs == 0) {
    return quern_status_invalid_shape;
  }
  const size_t whole = size_add(size_add(size_mul(inputs - 1, axis->stride), reach_of(axis)),
                                phases->output_padding + 1);
  if (whole > QUERN_MAX_NN_DIMENSION) {
    return quern_status_size_overflow;
  }
  *outputs = size_sub(whole, axis->padding_before + axis->padding_after);
  return *outputs != 0 ? quern_status_success : quern_status_input_too_small;
}

// The taps of the phases before the one that starts with tap `first`.
static size_t count_earlier_taps(const struct quern_phases* phases, size_t first) {
  const size_t kernel = phases->axis.kernel, step = phases->tap_step;
  return first * (kernel / step) + size_min(first, kernel % step);
}

size_t quern_place_of_tap(const struct quern_phases* phases, size_t tap) {
  const size_t from_end = phases->axis.kernel - 1 - tap;
  return count_earlier_taps(phases, from_end % phases->tap_step) + from_end / phases->tap_step;
}

struct quern_phase_run quern_next_phase_run(const struct quern_phases* phases, size_t inputs,
                                            struct quern_range outputs) {
  const struct quern_window_axis* axis = &phases->axis;
  struct quern_phase_run run = {outputs.first, size_divide_up(range_count(outputs), axis->stride),
                                0, 0, 0};
  // Whole strides of padding keep the positions from being negative.
  const size_t padding = size_divide_up(reach_of(axis), axis->stride);
  const uint64_t start =
      (uint64_t)padding * axis->stride - reach_of(axis) + outputs.first + axis->padding_before;
  const uint64_t gap = (axis->stride - start % axis->stride) % axis->stride;
  const size_t common = axis->stride / phases->tap_step;
  const size_t first = (size_t)(gap / common * phases->inverse % phases->tap_step);
  if (gap % common != 0 || first >= axis->kernel) {
    return run;
  }
  const struct quern_window_axis plain = {size_divide_up(axis->kernel - first, phases->tap_step), 1,
                                          phases->input_step, padding, 0};
  const size_t window = (size_t)((start + (uint64_t)first * axis->dilation) / axis->stride);
  struct quern_range taps;
  run.count = range_count(
      quern_next_run(&plain, inputs, (struct quern_range){window, window + run.count}, &taps));
  if (range_count(taps) != 0) {
    run.tap = count_earlier_taps(phases, first) + taps.first;
    run.tap_count = range_count(taps);
    run.input = window + taps.first * phases->input_step - padding;
  }
  return run;
}
