/* The int8 matrix multiplication microkernel, with the arithmetic of quern/int8.h.
 *
 * A is m×k and C is m×n, both row-major. B is k×n, and is packed once. Each row of A is prepared,
 * which widens or shifts it to suit the ISA's multiplier, and can then meet any number of columns.
 * Both layouts belong to this config and this release, so keep them in memory only. They need the
 * alignment of an int64_t, and 64 bytes is faster. k is at most QUERN_MAX_INT8_DEPTH. */
#ifndef QUERN_INT8_GEMM_UKERNEL_H
#define QUERN_INT8_GEMM_UKERNEL_H

#include <string.h>

#include "quern/int8.h"

QUERN_BEGIN_DECLARATIONS

/* All that leads from a sum of products to an output. */
struct quern_requantization {
  size_t struct_size;
  /* One value for each column. The scales have no default, and the bias may be NULL. Only packing
   * reads these two. */
  const float* weight_scales;
  const int32_t* bias;
  struct quern_quantization input;
  struct quern_quantization output;
  int32_t output_min;
  int32_t output_max;
  enum quern_int8_rounding rounding;
};

/* No bias and no clamp, scales of 1, zero points of 0, and `float` rounding. */
static inline struct quern_requantization quern_default_requantization(void) {
  struct quern_requantization requantization;
  memset(&requantization, 0, sizeof requantization);
  requantization.struct_size = sizeof requantization;
  requantization.input = requantization.output = quern_default_quantization();
  requantization.output_min = INT8_MIN;
  requantization.output_max = INT8_MAX;
  return requantization;
}

/* Any m, n and k work. `requantization` is the one that B was packed with. */
typedef void (*quern_i8_gemm_ukernel_fn)(size_t m, size_t n, size_t k, const void* prepared_a,
                                         const void* packed_b, int8_t* c, size_t c_stride,
                                         const struct quern_requantization* requantization);

struct quern_i8_gemm_config {
  const char* name;
  quern_i8_gemm_ukernel_fn ukernel;
  /* The bytes that packed B takes, or SIZE_MAX if that overflows. */
  size_t (*packed_size)(size_t n, size_t k);
  /* Packs the B whose element (i, j) is b[i·k_stride + j·n_stride], with its bias and scales. */
  void (*pack)(size_t n, size_t k, const int8_t* b, size_t k_stride, size_t n_stride,
               const struct quern_requantization* requantization, void* packed_b);
  /* The bytes of one prepared row. The rows follow each other. */
  size_t (*prepared_size)(size_t k);
  void (*prepare)(size_t m, size_t k, const int8_t* a, size_t a_stride, void* prepared_a);
  /* The rows and columns of C held in registers. For j a multiple of nr, the columns from j on
   * start packed_size(j, k) bytes into packed B, so that callers can split the work there. The
   * kernel sweeps all of A for each nr columns: give it blocks of A that fit the L2 cache. */
  size_t mr;
  size_t nr;
};
QUERN_API const struct quern_i8_gemm_config* quern_get_i8_gemm_config(void);
QUERN_API const struct quern_i8_gemm_config* quern_list_i8_gemm_config(size_t index);

QUERN_END_DECLARATIONS

#endif
