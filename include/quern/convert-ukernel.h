/* The microkernel of scale and convert, over a dense run of elements:
 *
 *   output[i] = cast(f32(input[i])·scales[i mod channels] + offsets[i mod channels])
 *
 * The types, the casts, the rounding and NaN are those of <quern/convert.h>, and so are the bits,
 * in every config. A conversion with f32 on either side takes one pass, and any other takes two. */
#ifndef QUERN_CONVERT_UKERNEL_H
#define QUERN_CONVERT_UKERNEL_H

#include <string.h>

#include "quern/convert.h"

QUERN_BEGIN_DECLARATIONS

struct quern_convert_scaling {
  size_t struct_size;
  /* At least 1. Default 1. */
  size_t channels;
  /* [channels], or NULL for all 1 and all 0. */
  const float* scales;
  const float* offsets;
  /* Default nearest-even. */
  enum quern_rounding rounding;
};

static inline struct quern_convert_scaling quern_default_convert_scaling(void) {
  struct quern_convert_scaling scaling;
  memset(&scaling, 0, sizeof scaling);
  scaling.struct_size = sizeof scaling;
  scaling.channels = 1;
  return scaling;
}

/* Any count works, and the first element is of channel 0. The output may be the input if their
 * elements have one size; otherwise the two must not overlap. A NULL plan casts with no arithmetic,
 * to nearest-even. It keeps the sign of a zero, which adding an offset of 0 does not. */
typedef void (*quern_vconvert_ukernel_fn)(size_t count, enum quern_type input_type,
                                          const void* input, const void* plan,
                                          enum quern_type output_type, void* output);

struct quern_vconvert_config {
  const char* name;
  quern_vconvert_ukernel_fn ukernel;
  /* The bytes that a plan takes, or SIZE_MAX if that overflows. */
  size_t (*plan_size)(size_t channels);
  /* Copies the scaling into a plan, for any types. It needs no alignment, and threads may share it.
   * It belongs to this config, and works only where it was made: do not copy or store it. */
  void (*plan)(const struct quern_convert_scaling* scaling, void* plan);
};
QUERN_API const struct quern_vconvert_config* quern_get_vconvert_config(void);
QUERN_API const struct quern_vconvert_config* quern_list_vconvert_config(size_t index);

QUERN_END_DECLARATIONS

#endif
