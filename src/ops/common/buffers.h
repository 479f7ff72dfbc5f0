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

#define QUERN_SPAN_AXES 3

// The bytes of one buffer. An empty span may be NULL, and overlaps nothing.
struct quern_span {
  // The lowest byte, and the distance from it to the end of the highest, which saturates.
  uintptr_t start;
  size_t size;
  bool is_null;
  bool is_written;
  // An input that may be exactly an output, though not overlap one in any other way.
  bool may_be_output;
  // A strided span repeats a dense run of bytes along each of its axes.
  uint8_t axis_count;
  struct {
    size_t count, stride;
  } axes[QUERN_SPAN_AXES];
};

static inline struct quern_span quern_input_span(const void* data, size_t size) {
  return (struct quern_span){.start = (uintptr_t)data, .size = size, .is_null = data == NULL};
}

static inline struct quern_span quern_output_span(const void* data, size_t size) {
  struct quern_span span = quern_input_span(data, size);
  span.is_written = true;
  return span;
}

// The input of a call that can work in place.
static inline struct quern_span quern_in_place_span(const void* data, size_t size) {
  struct quern_span span = quern_input_span(data, size);
  span.may_be_output = true;
  return span;
}

// An input that is added to the output. It may be NULL, or the output itself.
static inline struct quern_span quern_residual_span(const void* data, size_t size) {
  return quern_in_place_span(data, data != NULL ? size : 0);
}

// Makes `count` copies of a span, `stride` apart: a row becomes a matrix. Other buffers may lie in
// the gaps. A span can be repeated QUERN_SPAN_AXES times.
static inline void quern_repeat_span(struct quern_span* span, size_t count, size_t stride) {
  if (count == 0 || span->size == 0) {
    span->size = 0;
  } else if (count > 1) {
    span->size = size_add(span->size, size_mul(count - 1, stride));
    span->axes[span->axis_count].count = count;
    span->axes[span->axis_count++].stride = stride;
  }
}

// Whether each axis steps over all of the shorter-strided ones, so that no byte repeats.
bool quern_span_axes_nest(const struct quern_span* span);

// For a call with no workspace and no threads. Gives size_overflow, null_pointer or
// buffers_overlap.
enum quern_status quern_check_spans(size_t count, const struct quern_span* spans);

// Checks a run's spans, threads and workspace, and gives each thread `scratch_size` bytes of it.
// Only as much of the workspace as quern_size_workspace() asks for must lie apart from the spans,
// and none of it if there is nothing to write.
enum quern_status quern_check_run(size_t count, const struct quern_span* spans, size_t scratch_size,
                                  void* workspace, size_t workspace_size,
                                  const struct quern_threads* threads,
                                  struct quern_workers* workers);

// For a stream's push or flush that will give `count` items of `item_size` bytes.
static inline enum quern_status quern_check_push(const void* input, size_t input_size, size_t count,
                                                 size_t item_size, size_t output_capacity,
                                                 const void* output, const size_t* output_count) {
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
