/* Softmax over rows of f32: output = exp(input − the row's largest), over the sum of those.
 *
 * For an input that lies d below its row's largest, the error is at most (2·d + 64)·2^−24 of the
 * result, plus 2^−126. That holds for every finite input and every length. −Inf masks an element,
 * which then gives exactly 0. As in PyTorch, a row that holds NaN or +Inf, or only −Inf, gives NaN
 * throughout. A row's bits do not depend on the other rows.
 *
 * A stride leads from one row to the next, and is at least a row long. The output may be the input,
 * with the same stride. A size of 0 does nothing. */
#ifndef QUERN_SOFTMAX_H
#define QUERN_SOFTMAX_H

#include <string.h>

#include "quern/threads.h"

QUERN_BEGIN_DECLARATIONS

typedef void (*quern_f32_softmax_ukernel_fn)(size_t rows, size_t count, const float* input,
                                             size_t input_stride, float* output,
                                             size_t output_stride);
struct quern_f32_softmax_config {
  const char* name;
  quern_f32_softmax_ukernel_fn ukernel;
};
QUERN_API const struct quern_f32_softmax_config* quern_get_f32_softmax_config(void);
QUERN_API const struct quern_f32_softmax_config* quern_list_f32_softmax_config(size_t index);

struct quern_softmax_options {
  size_t struct_size;
};

static inline struct quern_softmax_options quern_default_softmax_options(void) {
  struct quern_softmax_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  return options;
}

struct quern_softmax;

QUERN_API enum quern_status quern_create_softmax(const struct quern_softmax_options* options,
                                                 struct quern_softmax** op);

/* Over each of `rows` rows of `count`. Threads share out whole rows. */
QUERN_API enum quern_status quern_run_softmax(const struct quern_softmax* op, size_t rows,
                                              size_t count, const float* input, size_t input_stride,
                                              float* output, size_t output_stride,
                                              const struct quern_threads* threads);

QUERN_API void quern_delete_softmax(struct quern_softmax* op);

QUERN_END_DECLARATIONS

#endif
