// Runs an f32 layer that turns each row of one or two inputs into a row of its output. The rows lie
// a stride apart, and the output may be an input.
#ifndef QUERN_OPS_NN_STRIDED_ROWS_H
#define QUERN_OPS_NN_STRIDED_ROWS_H

#include <stdbool.h>

#include "src/ops/common/buffers.h"

struct quern_strided_rows {
  size_t rows, count;
  const float* input;
  size_t input_stride;
  float* output;
  size_t output_stride;
  bool has_second;
  const float* second;
  size_t second_stride;
};

static inline struct quern_strided_rows quern_one_input_rows(size_t rows, size_t count,
                                                             const float* input,
                                                             size_t input_stride, float* output,
                                                             size_t output_stride) {
  return (struct quern_strided_rows){rows,  count, input, input_stride, output, output_stride,
                                     false, NULL,  0};
}

// `part` is not empty.
typedef void (*quern_strided_rows_fn)(const void* context, const struct quern_strided_rows* part);

// Checks the strides, the buffers and the threads too. If the layer `is_elementwise`, its rows may
// be joined or cut.
enum quern_status quern_run_strided_rows(struct quern_strided_rows all, bool is_elementwise,
                                         quern_strided_rows_fn run, const void* context,
                                         const struct quern_threads* threads);

QUERN_CHECK_INLINE struct quern_span quern_float_rows(struct quern_span span, size_t rows,
                                                      size_t count, size_t stride) {
  return quern_rows_span(span, rows, count, stride, sizeof(float));
}

// quern_check_run with no workspace, out of line.
enum quern_status quern_check_plain_run(size_t count, const struct quern_span* spans,
                                        const struct quern_threads* threads,
                                        struct quern_workers* workers);

#endif
