// Winograd's F(m, 3) transforms of one tile, for m from 1 to QUERN_WINOGRAD_MAX_SIZE on each axis.
//
// An axis of m outputs has m + 2 points: the first of ∞, 0, 1, −1, 2, −2, 1/2 and −1/2. The weight
// at point p is g0 + g1·p + g2·p², and g2 at ∞. It is the same for every m, so short tiles at the
// edges share the weights of full ones.
#ifndef QUERN_UKERNELS_F32_WINOGRAD_WINOGRAD_H
#define QUERN_UKERNELS_F32_WINOGRAD_WINOGRAD_H

#include "quern/base.h"
#include "src/ukernels/epilogue.h"

#define QUERN_WINOGRAD_MAX_SIZE 6
#define QUERN_WINOGRAD_MAX_POINTS (QUERN_WINOGRAD_MAX_SIZE + 2)

QUERN_BEGIN_DECLARATIONS

// Along one axis, at the point of that index.
static inline double quern_winograd_weight(double g0, double g1, double g2, size_t point) {
  static const double finite[] = {0, 1, -1, 2, -2, 0.5, -0.5};
  return point == 0 ? g2 : g0 + finite[point - 1] * (g1 + finite[point - 1] * g2);
}

// Where a tile's transformed values are, in whole vectors of channels.
struct quern_winograd_layout {
  size_t row_step;
  size_t column_step;
  size_t vector_step;
};

struct quern_winograd_input {
  // The tile's size in outputs.
  size_t height, width;
  size_t channels;
  // Only the columns from first_column up to end_column are read. The others count as zero.
  size_t first_column, end_column;
  size_t pixel_step;
  // height + 2 rows, each from its first_column.
  const float* rows[QUERN_WINOGRAD_MAX_POINTS];
  // Along each row: `pixel_step`, or 0 to repeat a pixel of padding.
  size_t steps[QUERN_WINOGRAD_MAX_POINTS];
  float* points;
  struct quern_winograd_layout layout;
};

struct quern_winograd_output {
  size_t height, width;
  size_t channels;
  const float* points;
  struct quern_winograd_layout layout;
  float* output;
  // The pixels in a row of the output and of the addend, and the floats between them in each.
  size_t image_width, pixel_step, addend_step;
  struct quern_epilogue epilogue;
};

struct quern_f32_winograd_config {
  const char* name;
  void (*transform_input)(const struct quern_winograd_input* tile);
  void (*transform_output)(const struct quern_winograd_output* tile);
  size_t lanes;
};
const struct quern_f32_winograd_config* quern_get_f32_winograd_config(void);
const struct quern_f32_winograd_config* quern_list_f32_winograd_config(size_t index);

QUERN_END_DECLARATIONS

#endif
