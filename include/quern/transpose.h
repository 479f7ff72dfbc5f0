/* Transposes a batch of f32 matrices, which also moves images between NCHW and NHWC:
 *
 *                  batch   rows   columns
 *   NCHW to NHWC   N       C      H·W
 *   NHWC to NCHW   N       H·W    C
 *
 * Every bit is kept, those of a NaN too. */
#ifndef QUERN_TRANSPOSE_H
#define QUERN_TRANSPOSE_H

#include <string.h>

#include "quern/threads.h"

QUERN_BEGIN_DECLARATIONS

struct quern_transpose_options {
  size_t struct_size;
};

static inline struct quern_transpose_options quern_default_transpose_options(void) {
  struct quern_transpose_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  return options;
}

struct quern_transpose;

QUERN_API enum quern_status quern_create_transpose(const struct quern_transpose_options* options,
                                                   struct quern_transpose** op);

/* From [batch][rows][columns] to [batch][columns][rows]. A stride leads from each run of the last
 * axis to the next, and is at least that long. The output must not overlap the input. A size of 0
 * does nothing. */
QUERN_API enum quern_status quern_run_transpose(const struct quern_transpose* op, size_t batch,
                                                size_t rows, size_t columns, const float* input,
                                                size_t input_stride, float* output,
                                                size_t output_stride,
                                                const struct quern_threads* threads);

QUERN_API void quern_delete_transpose(struct quern_transpose* op);

QUERN_END_DECLARATIONS

#endif
