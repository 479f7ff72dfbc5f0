// What lies outside an image. The filter's kernels know nothing of it: they read padded lines.
#ifndef QUERN_OPS_IMAGE_FILTER2D_BORDERS_H
#define QUERN_OPS_IMAGE_FILTER2D_BORDERS_H

#include "src/ops/common/scratch.h"
#include "src/ops/image/filter2d.h"

struct quern_filter_borders {
  const struct quern_filter_job* job;
  // Takes the image to the lines' f32. NULL if they have the image's type.
  quern_f32_convert_ukernel_fn widen;
  // For the `left` columns before a row and the `right` after it, the column to copy or SIZE_MAX.
  size_t* columns;
  char* values;
};

// The line that some output columns read: `before` columns of border, `inside` of the image from
// `start`, and `after` of border.
struct quern_filter_span {
  size_t before;
  size_t start;
  size_t inside;
  size_t after;
};

// With no memory, it only measures the scratch.
struct quern_filter_borders quern_map_filter_borders(const struct quern_filter_job* job,
                                                     quern_f32_convert_ukernel_fn widen,
                                                     struct quern_scratch* scratch);

// The input row that row y stands for, or NULL for zeros.
const char* quern_filter_row(const struct quern_filter_job* job, ptrdiff_t y);

// For output columns [first, last), of which the first is in the image.
static inline struct quern_filter_span quern_filter_span_of(const struct quern_filter_job* job,
                                                            size_t first, size_t last) {
  const size_t start = size_sub(first, job->left);
  return (struct quern_filter_span){
      .before = size_sub(job->left, first),
      .start = start,
      .inside = size_min(last + job->right, job->columns) - start,
      .after = size_min(size_sub(last + job->right, job->columns), job->right),
  };
}

// Writes the line that output columns [first, last) read of a row.
void quern_fill_filter_line(const struct quern_filter_borders* borders, const char* row,
                            size_t first, size_t last, char* line);

#endif
