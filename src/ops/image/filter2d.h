// A created filter, as filter2d-create.c leaves it for filter2d-run.c.
#ifndef QUERN_OPS_IMAGE_FILTER2D_H
#define QUERN_OPS_IMAGE_FILTER2D_H

#include "quern/filter2d.h"
#include "src/ukernels/elementwise/f32_convert/convert.h"
#include "src/ukernels/image/f32_filter/filter.h"

struct quern_filter2d {
  struct quern_filter2d_options options;
  const struct quern_f32_filter_config* kernels;
  // The pass over the image: the whole mask, or the horizontal half of a separable one.
  quern_filter_ukernel_fn ukernel;
  struct quern_filter_mask mask;
  // Takes the image to f32. NULL if the kernel reads the image's own type.
  quern_f32_convert_ukernel_fn widen;
  // The second pass. Its height is 0 if there is none.
  struct quern_filter_mask vertical;
  quern_filter_ukernel_fn vertical_ukernel;
  float weights[];
};

#endif
