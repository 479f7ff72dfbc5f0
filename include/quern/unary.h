/* Element-wise functions of f32.
 *
 * The output may be the input; otherwise the two must not overlap. An element's result does not
 * depend on its position or on the count, but variants may differ within the stated bound. NaN
 * gives NaN. `tile` is the elements in one pass of the main loop; any count works. */
#ifndef QUERN_UNARY_H
#define QUERN_UNARY_H

#include "quern/base.h"

QUERN_BEGIN_DECLARATIONS

/* tanh, within 5 ULP. It is odd, never leaves [−1, 1], keeps −0, and gives ±1 for ±Inf. */
typedef void (*quern_f32_vtanh_ukernel_fn)(size_t count, const float* input, float* output);
struct quern_f32_vtanh_config {
  const char* name;
  quern_f32_vtanh_ukernel_fn ukernel;
  size_t tile;
};
QUERN_API const struct quern_f32_vtanh_config* quern_get_f32_vtanh_config(void);
QUERN_API const struct quern_f32_vtanh_config* quern_list_f32_vtanh_config(size_t index);

/* The natural logarithm, within 2 ULP, subnormals included. It gives 0 for 1, −Inf for ±0, +Inf for
 * +Inf, and NaN below zero. */
typedef void (*quern_f32_vlog_ukernel_fn)(size_t count, const float* input, float* output);
struct quern_f32_vlog_config {
  const char* name;
  quern_f32_vlog_ukernel_fn ukernel;
  size_t tile;
};
QUERN_API const struct quern_f32_vlog_config* quern_get_f32_vlog_config(void);
QUERN_API const struct quern_f32_vlog_config* quern_list_f32_vlog_config(size_t index);

/* e^x, within 2 ULP, subnormal results included. It gives 1 for ±0, +0 for −Inf, and +Inf exactly
 * where the true result overflows. */
typedef void (*quern_f32_vexp_ukernel_fn)(size_t count, const float* input, float* output);
struct quern_f32_vexp_config {
  const char* name;
  quern_f32_vexp_ukernel_fn ukernel;
  size_t tile;
};
QUERN_API const struct quern_f32_vexp_config* quern_get_f32_vexp_config(void);
QUERN_API const struct quern_f32_vexp_config* quern_list_f32_vexp_config(size_t index);

/* 1/(1 + e^−x), within 4 ULP, subnormal results included. It never leaves [0, 1], and gives 1/2 for
 * ±0, +0 for −Inf and 1 for +Inf. */
typedef void (*quern_f32_vsigmoid_ukernel_fn)(size_t count, const float* input, float* output);
struct quern_f32_vsigmoid_config {
  const char* name;
  quern_f32_vsigmoid_ukernel_fn ukernel;
  size_t tile;
};
QUERN_API const struct quern_f32_vsigmoid_config* quern_get_f32_vsigmoid_config(void);
QUERN_API const struct quern_f32_vsigmoid_config* quern_list_f32_vsigmoid_config(size_t index);

/* GELU, x/2·(1 + erf(x/√2)). It is within 10 ULP from −1 up, and within 2^−23 below that. It gives
 * x from 6 up, and 0 below −6, infinities included. */
typedef void (*quern_f32_vgelu_ukernel_fn)(size_t count, const float* input, float* output);
struct quern_f32_vgelu_config {
  const char* name;
  quern_f32_vgelu_ukernel_fn ukernel;
  size_t tile;
};
QUERN_API const struct quern_f32_vgelu_config* quern_get_f32_vgelu_config(void);
QUERN_API const struct quern_f32_vgelu_config* quern_list_f32_vgelu_config(size_t index);

/* GELU in its tanh form, x/2·(1 + tanh(√(2/π)·(x + 0.044715·x³))). It is within 6 ULP from −1 up,
 * and within 2^−23 below that. It gives x from 6 up, and 0 below −10, infinities included. */
typedef void (*quern_f32_vgelu_tanh_ukernel_fn)(size_t count, const float* input, float* output);
struct quern_f32_vgelu_tanh_config {
  const char* name;
  quern_f32_vgelu_tanh_ukernel_fn ukernel;
  size_t tile;
};
QUERN_API const struct quern_f32_vgelu_tanh_config* quern_get_f32_vgelu_tanh_config(void);
QUERN_API const struct quern_f32_vgelu_tanh_config* quern_list_f32_vgelu_tanh_config(size_t index);

/* SiLU, x/(1 + e^−x), within 4 ULP. It gives x from 18 up. Below −87, where the true result is
 * under 2e-36, it gives 0. Both include the infinities. */
typedef void (*quern_f32_vsilu_ukernel_fn)(size_t count, const float* input, float* output);
struct quern_f32_vsilu_config {
  const char* name;
  quern_f32_vsilu_ukernel_fn ukernel;
  size_t tile;
};
QUERN_API const struct quern_f32_vsilu_config* quern_get_f32_vsilu_config(void);
QUERN_API const struct quern_f32_vsilu_config* quern_list_f32_vsilu_config(size_t index);

QUERN_END_DECLARATIONS

#endif
