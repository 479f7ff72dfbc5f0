/* The fixed-point logarithm of TensorFlow Lite Micro's audio front end: about S·ln(x), where S is
 * output_scale. Every variant gives exactly this, with >> as floor division:
 *
 *   T[i] = round(65536·(log2(1 + i/128) − i/128)),  i = 0..128
 *   x  = (input << input_lshift) mod 2^32;  x = 0 gives 0
 *   e  = floor(log2 x);  f = ((x·65536) >> e) − 65536;  i = f >> 9;  r = f mod 512
 *   l2 = 65536·e + f + T[i] + (((T[i+1] − T[i])·r) >> 16)
 *   ln = (45426·l2 + 32768) >> 16
 *   y  = min(((S·ln + 32768) mod 2^32) >> 16, 32767)
 *
 * Two quirks are kept for compatibility: the interpolation shifts by 16 where 9 would be exact, and
 * the last product wraps from S = 2955 up (x = 2^32 − 1 then gives 12). */
#ifndef QUERN_VLOG_H
#define QUERN_VLOG_H

#include "quern/base.h"

QUERN_BEGIN_DECLARATIONS

/* input_lshift is below 32. The output may start at the input's address; otherwise the two must not
 * overlap. */
typedef void (*quern_u32_vlog_ukernel_fn)(size_t count, const uint32_t* input, uint16_t* output,
                                          uint32_t input_lshift, uint32_t output_scale);

/* (T[i+1] − T[i])·r is signed. This equals XNNPACK after August 2022, and TFLM's microfrontend for
 * S up to 1024. At S = 64 it is within 0.65 of the true value. */
struct quern_u32_vlog_config {
  const char* name;
  quern_u32_vlog_ukernel_fn ukernel;
  /* Elements in one pass of the main loop. Any count works. */
  size_t tile;
};
QUERN_API const struct quern_u32_vlog_config* quern_get_u32_vlog_config(void);
QUERN_API const struct quern_u32_vlog_config* quern_list_u32_vlog_config(size_t index);

/* (T[i+1] − T[i])·r is taken modulo 2^32, as in XNNPACK's first kernel. The table falls from
 * i = 57, so on 55% of inputs the result is too high by S·ln 2. Use it only to get those bits. */
typedef quern_u32_vlog_ukernel_fn quern_u32_vlog_xnn2022_ukernel_fn;
struct quern_u32_vlog_xnn2022_config {
  const char* name;
  quern_u32_vlog_xnn2022_ukernel_fn ukernel;
  size_t tile;
};
QUERN_API const struct quern_u32_vlog_xnn2022_config* quern_get_u32_vlog_xnn2022_config(void);
QUERN_API const struct quern_u32_vlog_xnn2022_config* quern_list_u32_vlog_xnn2022_config(
    size_t index);

QUERN_END_DECLARATIONS

#endif
