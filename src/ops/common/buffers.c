#include "src/ops/common/buffers.h"

#include "src/ops/common/scratch.h"

// From an axis's first copy to its last.
static size_t reach(const struct quern_span* span, size_t axis) {
  return span->axes[axis].stride * (span->axes[axis].count - 1);
}

bool quern_span_axes_nest(const struct quern_span* span) {
  for (size_t axis = 0; axis < span->axis_count; axis++) {
    size_t inner = span->size - reach(span, axis);
    for (size_t other = 0; other < span->axis_count; other++) {
      inner -= span->axes[other].stride > span->axes[axis].stride ? reach(span, other) : 0;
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

static bool are_same(const struct quern_span* a, const struct quern_span* b) {
  return a->start == b->start && a->size == b->size && a->axis_count == b->axis_count &&
         memcmp(a->axes, b->axes, a->axis_count * sizeof a->axes[0]) == 0;
}

// False only if the two share no byte.
static inline bool meet(const struct quern_span* a, const struct quern_span* b) {
  return (a->start - b->start < b->size || b->start - a->start < a->size) && a->size != 0 &&
         b->size != 0 && !take_turns(a, b) && !take_turns(b, a);
}

static bool clash(const struct quern_span* a, const struct quern_span* b) {
  return (a->is_written || b->is_written) && meet(a, b) &&
         !((a->may_be_output || b->may_be_output) && are_same(a, b));
}

enum quern_status quern_check_spans(size_t count, const struct quern_span* spans) {
  bool overlap = false;
  for (size_t i = 0; i < count; i++) {
    if (!size_fits(spans[i].size, 1)) {
      return quern_status_size_overflow;
    }
    if (spans[i].is_null && spans[i].size != 0) {
      return quern_status_null_pointer;
    }
    for (size_t earlier = 0; earlier < i; earlier++) {
      overlap |= clash(&spans[earlier], &spans[i]);
    }
  }
  return overlap ? quern_status_buffers_overlap : quern_status_success;
}

enum quern_status quern_check_run(size_t count, const struct quern_span* spans, size_t scratch_size,
                                  void* workspace, size_t workspace_size,
                                  const struct quern_threads* threads,
                                  struct quern_workers* workers) {
  QUERN_RETURN_IF_ERROR(quern_check_spans(count, spans));
  if (threads != NULL && threads->parallel_for == NULL) {
    return quern_status_invalid_threads;
  }
  const size_t thread_count = quern_count_threads(threads);
  size_t needed = 0;
  QUERN_RETURN_IF_ERROR(quern_size_workspace(scratch_size, thread_count, &needed));
  if (workspace_size < needed) {
    return quern_status_workspace_too_small;
  }
  if (workspace == NULL && needed != 0) {
    return quern_status_null_pointer;
  }

  const struct quern_span used = quern_output_span(workspace, needed);
  bool writes = false;
  bool overlap = false;
  for (size_t i = 0; i < count; i++) {
    writes |= spans[i].is_written && spans[i].size != 0;
    overlap |= meet(&spans[i], &used);
  }
  if (writes && overlap) {
    return quern_status_buffers_overlap;
  }
  *workers = (struct quern_workers){
      .threads = threads,
      .count = thread_count,
      .scratch = needed == 0 ? NULL : quern_align_scratch(workspace),
      .scratch_stride = quern_scratch_stride(scratch_size),
  };
  return quern_status_success;
}
