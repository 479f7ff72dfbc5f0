// The work of a layer's kernel: a box of output pixels, each of which sees the same taps of an NHWC
// image. Kernels know nothing of padding, since the caller cuts the output into such regions. A
// matrix is the plainest region: a pixel for each of its rows, and one tap.
//
// Steps are in bytes, and the family decides the types.
#ifndef QUERN_UKERNELS_REGION_H
#define QUERN_UKERNELS_REGION_H

#include <stdbool.h>

#include "quern/base.h"
#include "src/ukernels/epilogue.h"

QUERN_BEGIN_DECLARATIONS

struct quern_pixel_axis {
  size_t count;
  size_t input_step;
  size_t output_step;
  size_t addend_step;
};

struct quern_tap_axis {
  size_t count;
  size_t input_step;
  size_t weight_step;
};

struct quern_region {
  struct quern_pixel_axis images, rows, columns;
  struct quern_tap_axis tap_rows, tap_columns;
  // Outputs in one pixel.
  size_t channels;
  const void* input;
  const void* weights;
  void* output;
  struct quern_epilogue epilogue;

  // Only the matrix products read the rest. `depth` is the consecutive inputs in one tap.
  size_t depth;
  // The weights are a panel for each `panel_channels` outputs, `panel_step` apart.
  size_t panel_channels, panel_step;
  // From the weights of one input to those of the next, or 0 for packed panels.
  size_t depth_step;
  // Whether the next call's weights come right after these, and so are worth fetching.
  bool weights_follow;
};

// Starts the region of a matrix, with no epilogue and weights in packed panels. What a matrix lacks
// stays unset: clearing the whole struct would show in small products.
static inline void quern_start_matrix(struct quern_region* region, struct quern_pixel_axis rows,
                                      size_t channels, size_t depth) {
  region->columns = rows;
  region->channels = channels;
  region->epilogue = quern_no_epilogue();
  region->depth = depth;
  region->depth_step = 0;
  region->weights_follow = false;
}

typedef void (*quern_region_ukernel_fn)(const struct quern_region* region);

// Declares a family whose manifest names a shared `config_type`.
#define QUERN_DECLARE_FAMILY(family, config_type)              \
  const struct config_type* quern_get_##family##_config(void); \
  const struct config_type* quern_list_##family##_config(size_t index)

QUERN_END_DECLARATIONS

#endif
