/* The f32 matrix multiplication microkernel: C = clamp(A·B + bias + addend).
 *
 * A is m×k and C is m×n, both row-major. B is k×n, packed once by the same config. Each element is
 * summed in order of k, with fused multiply-adds where the ISA has them, so it does not depend on
 * m, n or its position. Its error is at most about k·2^−24 of the sum of the terms' magnitudes. */
#ifndef QUERN_GEMM_UKERNEL_H
#define QUERN_GEMM_UKERNEL_H

#include <math.h>
#include <string.h>

#include "quern/base.h"

QUERN_BEGIN_DECLARATIONS

/* What is fused into the store. Start from quern_default_f32_gemm_epilogue(): a zeroed one clamps
 * every result to 0. */
struct quern_f32_gemm_epilogue {
  /* n values, one for each column, or NULL. */
  const float* bias;
  /* An m×n matrix, or NULL. It may be C itself, to accumulate. */
  const float* addend;
  size_t addend_stride;
  /* −INFINITY and INFINITY for no clamp. A NaN sum stays NaN. */
  float min;
  float max;
};

/* No bias, no addend and no clamp. */
static inline struct quern_f32_gemm_epilogue quern_default_f32_gemm_epilogue(void) {
  struct quern_f32_gemm_epilogue epilogue;
  memset(&epilogue, 0, sizeof epilogue);
  epilogue.min = -INFINITY;
  epilogue.max = INFINITY;
  return epilogue;
}

/* Any m, n and k work; k = 0 stores the epilogue alone. Strides lead from one row to the next, and
 * the rows of A may overlap. C must not overlap A or B. The epilogue may be NULL. */
typedef void (*quern_f32_gemm_ukernel_fn)(size_t m, size_t n, size_t k, const float* a,
                                          size_t a_stride, const float* packed_b, float* c,
                                          size_t c_stride,
                                          const struct quern_f32_gemm_epilogue* epilogue);

struct quern_f32_gemm_config {
  const char* name;
  quern_f32_gemm_ukernel_fn ukernel;
  /* The floats that packed B takes, or SIZE_MAX if that overflows. */
  size_t (*packed_count)(size_t n, size_t k);
  /* Packs the B whose element (i, j) is b[i·k_stride + j·n_stride]. The layout belongs to this
   * config and this release, so keep it in memory only. 64-byte alignment is faster, not needed. */
  void (*pack)(size_t n, size_t k, const float* b, size_t k_stride, size_t n_stride,
               float* packed_b);
  /* The rows and columns of C held in registers. For j a multiple of nr, packed_b + j·k is the
   * packed form of the columns from j on, so that callers can split the work there. The kernel
   * sweeps all of A for each nr columns: give it blocks of A that fit the L2 cache. */
  size_t mr;
  size_t nr;
};
QUERN_API const struct quern_f32_gemm_config* quern_get_f32_gemm_config(void);
QUERN_API const struct quern_f32_gemm_config* quern_list_f32_gemm_config(size_t index);

QUERN_END_DECLARATIONS

#endif
