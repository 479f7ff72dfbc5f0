/* The f32 product of two matrices that both change from call to call: C = A·B, or C += A·B. For a
 * constant B, quern/fully-connected.h packs it once and is faster. The error bound is that of
 * quern/gemm-ukernel.h. With few rows or few columns, the larger matrix is read once, where it is.
 * The order of the sums follows the shapes and the layout, so the last bits may too. */
#ifndef QUERN_GEMM_H
#define QUERN_GEMM_H

#include <stdbool.h>
#include <string.h>

#include "quern/threads.h"

QUERN_BEGIN_DECLARATIONS

/* All are false by default. */
struct quern_gemm_options {
  size_t struct_size;
  /* A is stored as k×m. */
  bool transpose_a;
  /* B is stored as n×k. */
  bool transpose_b;
  /* Adds to what C holds. */
  bool accumulate;
};

static inline struct quern_gemm_options quern_default_gemm_options(void) {
  struct quern_gemm_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  return options;
}

struct quern_gemm;

QUERN_API enum quern_status quern_create_gemm(const struct quern_gemm_options* options,
                                              struct quern_gemm** op);

/* Under 1 MB a thread. */
QUERN_API enum quern_status quern_get_gemm_workspace_size(const struct quern_gemm* op, size_t m,
                                                          size_t n, size_t k, size_t thread_count,
                                                          size_t* workspace_size);

/* A is m×k, B is k×n and C is m×n, all row-major. Any size may be 0. A stride leads from one stored
 * row to the next, and is at least a row long. C must not overlap A or B. */
QUERN_API enum quern_status quern_run_gemm(const struct quern_gemm* op, size_t m, size_t n,
                                           size_t k, const float* a, size_t a_stride,
                                           const float* b, size_t b_stride, float* c,
                                           size_t c_stride, void* workspace, size_t workspace_size,
                                           const struct quern_threads* threads);

/* `batch` such products, each with the bits that quern_run_gemm() gives, in the same workspace. A
 * batch stride leads from one matrix to the next. A's and B's may be anything, and 0 repeats the
 * matrix. C's strides must keep its elements apart. */
QUERN_API enum quern_status quern_run_gemm_batch(
    const struct quern_gemm* op, size_t batch, size_t m, size_t n, size_t k, const float* a,
    size_t a_batch_stride, size_t a_stride, const float* b, size_t b_batch_stride, size_t b_stride,
    float* c, size_t c_batch_stride, size_t c_stride, void* workspace, size_t workspace_size,
    const struct quern_threads* threads);

QUERN_API void quern_delete_gemm(struct quern_gemm* op);

QUERN_END_DECLARATIONS

#endif
