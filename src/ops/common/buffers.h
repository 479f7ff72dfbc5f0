// The one check of a call's buffers. The call lists them as spans, and all sizes are in bytes:
//
//   const struct quern_span spans[] = {quern_input_span(x, x_size), quern_output_span(y, y_size)};
//   QUERN_RETURN_IF_ERROR(quern_check_run(QUERN_COUNT_OF(spans), spans, scratch_size, workspace,
//                                         workspace_size, threads, &workers));
//
// Inputs may overlap each other. What is written may share no byte with anything else.
#ifndef QUERN_OPS_COMMON_BUFFERS_H
#define QUERN_OPS_COMMON_BUFFERS_H

#include <stdbool.h>

#include "src/base/sizes.h"
#include "src/ops/common/arguments.h"
#include "src/ops/common/parallel.h"
#include "src/ops/common/scratch.h"

// Inlined and unrolled, the checks of a few dense spans come down to comparing addresses, which
// keeps tiny calls cheap.
#define QUERN_CHECK_INLINE static inline __attribute__((always_inline))

// The bytes of one buffer. An empty span may be NULL, and overlaps nothing.
struct quern_span {
  // The lowest byte, and the distance from it to the end of the highest, which saturates.
  uintptr_t start;
  size_t size;
  bool is_null;
  bool is_written;
  // An input that may lie exactly on an output, though not overlap one in any other way. If it is
  // strided, the caller has made sure that the strides are the same.
  bool may_be_output;
  // A strided span repeats a dense run of bytes along each of its axes.
  size_t axis_count;
  struct quern_span_axis {
    size_t count, stride;
  } axes[3];
};

static inline struct quern_span quern_input_span(const void* data, size_t size) {
  return (struct quern_span){.start = (uintptr_t)data, .size = size, .is_null = data == NULL};
}

static inline struct quern_span quern_output_span(const void* data, size_t size) {
  return (struct quern_span){
      .start = (uintptr_t)data, .size = size, .is_null = data == NULL, .is_written = true};
}

// The input of a call that can work in place.
static inline struct quern_span quern_in_place_span(const void* data, size_t size) {
  return (struct quern_span){
      .start = (uintptr_t)data, .size = size, .is_null = data == NULL, .may_be_output = true};
}

// An input that is added to the output. It may be NULL, or the output itself.
static inline struct quern_span quern_residual_span(const void* data, size_t size) {
  return quern_in_place_span(data, data != NULL ? size : 0);
}

// Makes `count` copies of a span, `stride` apart: a row becomes a matrix. Other buffers may lie in
// the gaps. A span can be repeated three times.
QUERN_CHECK_INLINE void quern_repeat_span(struct quern_span* span, size_t count, size_t stride) {
  if (count == 0 || span->size == 0) {
    span->size = 0;
  } else if (count > 1) {
    span->size = size_add(span->size, size_mul(count - 1, stride));
    // With constant indices, the span can stay in registers.
    span->axes[2] = span->axes[1];
    span->axes[1] = span->axes[0];
    span->axes[0] = (struct quern_span_axis){count, stride};
    span->axis_count++;
  }
}

// Turns an empty span at the first of some rows into theirs. The count and stride are in elements.
QUERN_CHECK_INLINE struct quern_span quern_rows_span(struct quern_span span, size_t rows,
                                                     size_t count, size_t stride,
                                                     size_t element_size) {
  span.size = size_mul(stride == count ? size_mul(rows, count) : count, element_size);
  if (stride != count) {
    quern_repeat_span(&span, rows, size_mul(stride, element_size));
  }
  return span;
}

// Whether each axis steps over all of the shorter-strided ones, so that no byte repeats.
bool quern_span_axes_nest(const struct quern_span* span);

// For two spans whose extents overlap. False only if they share no byte.
bool quern_strided_spans_meet(struct quern_span a, struct quern_span b);

QUERN_CHECK_INLINE bool quern_spans_meet(const struct quern_span* a, const struct quern_span* b) {
  return (a->start - b->start < b->size || b->start - a->start < a->size) && a->size != 0 &&
         b->size != 0 && (a->axis_count + b->axis_count == 0 || quern_strided_spans_meet(*a, *b));
}

QUERN_CHECK_INLINE bool quern_spans_clash(const struct quern_span* a, const struct quern_span* b) {
  const bool in_place =
      (a->may_be_output || b->may_be_output) && a->start == b->start && a->size == b->size;
  return (a->is_written || b->is_written) && !in_place && quern_spans_meet(a, b);
}

// For a call with no workspace and no threads. Gives size_overflow, null_pointer or
// buffers_overlap.
QUERN_CHECK_INLINE enum quern_status quern_check_spans(size_t count,
                                                       const struct quern_span* spans) {
#pragma GCC unroll 3
  for (size_t i = 0; i < count; i++) {
    if (!size_fits(spans[i].size, 1)) {
      return quern_status_size_overflow;
    }
    if (spans[i].is_null && spans[i].size != 0) {
      return quern_status_null_pointer;
    }
  }
#pragma GCC unroll 3
  for (size_t i = 1; i < count; i++) {
#pragma GCC unroll 2
    for (size_t earlier = 0; earlier < i; earlier++) {
      if (quern_spans_clash(&spans[earlier], &spans[i])) {
        return quern_status_buffers_overlap;
      }
    }
  }
  return quern_status_success;
}

// Checks a run's spans, threads and workspace, and gives each thread `scratch_size` bytes of it.
// Only as much of the workspace as quern_size_workspace() asks for must lie apart from the spans,
// and none of it if there is nothing to write.
QUERN_CHECK_INLINE enum quern_status quern_check_run(size_t count, const struct quern_span* spans,
                                                     size_t scratch_size, void* workspace,
                                                     size_t workspace_size,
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
#pragma GCC unroll 3
  for (size_t i = 0; i < count; i++) {
    writes |= spans[i].is_written && spans[i].size != 0;
    overlap |= quern_spans_meet(&spans[i], &used);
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

// For a stream's push or flush that will give `count` items of `item_size` bytes.
QUERN_CHECK_INLINE enum quern_status quern_check_push(const void* input, size_t input_size,
                                                      size_t count, size_t item_size,
                                                      size_t output_capacity, const void* output,
                                                      const size_t* output_count) {
  if (output_count == NULL) {
    return quern_status_null_pointer;
  }
  if (output_capacity < count) {
    return quern_status_output_too_small;
  }
  const struct quern_span spans[] = {quern_input_span(input, input_size),
                                     quern_output_span(output, count * item_size)};
  return quern_check_spans(QUERN_COUNT_OF(spans), spans);
}

#endif
