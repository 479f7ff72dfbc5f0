/* Matrix multiplication microkernels over quantised weights: C = clamp(A·Bᵀ + bias + addend).
 *
 * A is m×k and C is m×n, both f32 and row-major. B is n rows of k weights, in a format of
 * <quern/weight-formats.h>. The config packs B once, and prepares each A, which may then meet any
 * number of Bs of that config.
 *
 * Preparing quantises A in groups: a block of the format, or a whole row for int8. With L as a
 * group's largest magnitude, its scale is s = L/127, and x becomes x·(127/L) rounded to
 * nearest-even. The products within a group are exact in integers, for every stored value. Their
 * sum is multiplied by the weights' scale and then by s, and groups are added in order, in f32 with
 * nothing fused. So every config of a format gives the same bits, whatever m, n and the position.
 *
 * An element's error is at most about Σ |weight|·s/2, plus (groups + 6)·2^−24 of the sum of the
 * terms' magnitudes. For q4_k, a weight's product and its minimum count as two terms there.
 *
 * s is an f32, so inputs of 1e−6 or 1e30 are as precise as those of 1. Below about 1e−36 it is
 * subnormal and rounds to a multiple of 2^−149, as the results do: at 1e−38 that costs 1e−5 of it.
 * A group's product that is beyond f32 is infinite. A NaN or an infinity in a row of A makes that
 * whole row of C NaN. */
#ifndef QUERN_QUANTIZED_GEMM_UKERNEL_H
#define QUERN_QUANTIZED_GEMM_UKERNEL_H

#include "quern/gemm-ukernel.h"
#include "quern/weight-formats.h"

QUERN_BEGIN_DECLARATIONS

/* Any m and n work. k is whole blocks, and for int8 at most QUERN_MAX_INT8_DEPTH; k = 0 stores the
 * epilogue alone. C must not overlap A or B. The epilogue may be NULL. */
typedef void (*quern_quantized_gemm_ukernel_fn)(size_t m, size_t n, size_t k,
                                                const void* prepared_a, const void* packed_b,
                                                float* c, size_t c_stride,
                                                const struct quern_f32_gemm_epilogue* epilogue);

/* The packed and the prepared layouts belong to this config and this release, so keep them in
 * memory only. Both need the alignment of a float, and 64 bytes is faster. */
struct quern_quantized_gemm_config {
  const char* name;
  quern_quantized_gemm_ukernel_fn ukernel;
  /* The bytes that packed B takes, or SIZE_MAX if that overflows. */
  size_t (*packed_size)(size_t n, size_t k);
  /* B's rows are b_stride bytes apart. `scales` has n values for int8, and is otherwise unused. */
  void (*pack)(size_t n, size_t k, const void* b, size_t b_stride, const float* scales,
               void* packed_b);
  /* The bytes of one prepared row. Rows follow each other, so callers can split the work at any. */
  size_t (*prepared_size)(size_t k);
  void (*prepare)(size_t m, size_t k, const float* a, size_t a_stride, void* prepared_a);
  /* The rows and columns of C held in registers. For j a multiple of nr, the packed form of the
   * columns from j on starts packed_size(j, k) bytes in. The kernel sweeps all of A for each nr
   * columns: give it blocks of A that fit the L2 cache. */
  size_t mr;
  size_t nr;
};

QUERN_API const struct quern_quantized_gemm_config* quern_get_qi8_gemm_config(void);
QUERN_API const struct quern_quantized_gemm_config* quern_list_qi8_gemm_config(size_t index);
QUERN_API const struct quern_quantized_gemm_config* quern_get_q8_0_gemm_config(void);
QUERN_API const struct quern_quantized_gemm_config* quern_list_q8_0_gemm_config(size_t index);
QUERN_API const struct quern_quantized_gemm_config* quern_get_q4_0_gemm_config(void);
QUERN_API const struct quern_quantized_gemm_config* quern_list_q4_0_gemm_config(size_t index);
QUERN_API const struct quern_quantized_gemm_config* quern_get_q4_k_gemm_config(void);
QUERN_API const struct quern_quantized_gemm_config* quern_list_q4_k_gemm_config(size_t index);
QUERN_API const struct quern_quantized_gemm_config* quern_get_q6_k_gemm_config(void);
QUERN_API const struct quern_quantized_gemm_config* quern_list_q6_k_gemm_config(size_t index);

QUERN_END_DECLARATIONS

#endif
