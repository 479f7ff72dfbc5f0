#include "src/ops/common/buffers.h"

// From an axis's first copy to its last.
static size_t reach(const struct quern_span* span, size_t axis) {
  return span->axes[axis].stride * (span->axes[axis].count - 1);
}

bool quern_span_axes_nest(const struct quern_span* span) {
  // An unused axis has a stride of 0, and so no reach.
  const size_t reaches[] = {reach(span, 0), reach(span, 1), reach(span, 2)};
  for (size_t axis = 0; axis < span->axis_count; axis++) {
    size_t inner = span->size - reaches[axis];
#pragma GCC unroll 3
    for (size_t other = 0; other < QUERN_COUNT_OF(reaches); other++) {
      inner -= span->axes[other].stride > span->axes[axis].stride ? reaches[other] : 0;
    }
    if (span->axes[axis].stride < inner) {
      return false;
    }
  }
  return true;
}

// Modulo `period`, the span lies within this many bytes from its start.
static size_t size_modulo(const struct quern_span* span, size_t period) {
  size_t size = span->size;
  for (size_t axis = 0; axis < span->axis_count; axis++) {
    size -= reach(span, axis) - span->axes[axis].stride % period * (span->axes[axis].count - 1);
  }
  return size;
}

// Whether the two keep to their own parts of each step along one of `strided`'s axes, as crops
// side by side do, or the channels of one buffer.
static bool take_turns(const struct quern_span* strided, const struct quern_span* other) {
  const struct quern_span* low = strided->start <= other->start ? strided : other;
  const struct quern_span* high = low == strided ? other : strided;
  const size_t distance = high->start - low->start;
  for (size_t axis = 0; axis < strided->axis_count; axis++) {
    const size_t period = strided->axes[axis].stride;
    if (period != 0 && distance % period >= size_modulo(low, period) &&
        period - distance % period >= size_modulo(high, period)) {
      return true;
    }
  }
  return false;
}

bool quern_strided_spans_meet(struct quern_span a, struct quern_span b) {
  return !take_turns(&a, &b) && !take_turns(&b, &a);
}
