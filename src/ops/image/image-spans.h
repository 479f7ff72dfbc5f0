// The bytes that a strided image occupies, as spans for the buffer checker.
#ifndef QUERN_OPS_IMAGE_IMAGE_SPANS_H
#define QUERN_OPS_IMAGE_IMAGE_SPANS_H

#include "quern/convert.h"
#include "src/ops/common/buffers.h"

static inline size_t stride_magnitude(ptrdiff_t stride) {
  return stride < 0 ? -(size_t)stride : (size_t)stride;
}

// For a view of a valid type that is not empty.
QUERN_CHECK_INLINE struct quern_span quern_span_of_view(const struct quern_view* view,
                                                        size_t height, size_t width,
                                                        size_t channels, bool is_written) {
  const size_t element_size = size_of_type(view->type);
  const size_t counts[] = {height, width, channels};
  const ptrdiff_t strides[] = {view->row_stride, view->column_stride, view->channel_stride};
  struct quern_span span = quern_input_span(view->data, element_size);
  span.is_written = is_written;
#pragma GCC unroll 3
  for (size_t axis = 0; axis < QUERN_COUNT_OF(counts); axis++) {
    const size_t stride = size_mul(stride_magnitude(strides[axis]), element_size);
    quern_repeat_span(&span, counts[axis], stride);
    span.start -= strides[axis] < 0 ? stride * (counts[axis] - 1) : 0;
  }
  return span;
}

// Turns the span of one row into that of `rows`, if `stride` elements hold a row.
static inline enum quern_status quern_repeat_row(struct quern_span* span, size_t rows,
                                                 size_t stride, size_t element_size) {
  if (!size_fits(stride, 1)) {
    return quern_status_size_overflow;
  }
  const size_t stride_size = size_mul(stride, element_size);
  if (stride_size < span->size) {
    return quern_status_invalid_stride;
  }
  quern_repeat_span(span, rows, stride_size);
  return quern_status_success;
}

#endif
