// The bytes that a strided image occupies, for checking a call's buffers.
#ifndef QUERN_OPS_IMAGE_FOOTPRINT_H
#define QUERN_OPS_IMAGE_FOOTPRINT_H

#include <stdbool.h>

#include "quern/convert.h"

struct quern_footprint {
  uintptr_t lowest;
  size_t span;
  size_t element_size;
  // Strides are in bytes and unsigned. They are 0 along an axis of one element.
  size_t sizes[3];
  size_t strides[3];
};

// For a view that is not empty, of sizes {height, width, channels}.
enum quern_status quern_measure_view(const struct quern_view* view, const size_t sizes[3],
                                     struct quern_footprint* footprint);

// For at least one row of `count` elements.
enum quern_status quern_measure_rows(enum quern_type type, const void* data, size_t rows,
                                     size_t count, size_t stride,
                                     struct quern_footprint* footprint);

// Whether each axis steps over all of the shorter-strided ones, so that no element repeats.
bool quern_axes_nest(const struct quern_footprint* footprint);

// False only if the two share no byte.
bool quern_footprints_meet(const struct quern_footprint* a, const struct quern_footprint* b);

bool quern_meets_workspace(const struct quern_footprint* footprint, const void* workspace,
                           size_t workspace_size);

// quern_status_buffers_overlap unless all three lie apart.
enum quern_status quern_check_apart(const struct quern_footprint* input,
                                    const struct quern_footprint* output, const void* workspace,
                                    size_t workspace_size);

static inline size_t stride_magnitude(ptrdiff_t stride) {
  return stride < 0 ? -(size_t)stride : (size_t)stride;
}

#endif
