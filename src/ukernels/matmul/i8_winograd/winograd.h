// Winograd's F(2×2, 3×3) transforms of one tile, exactly, in integers.
//
// Along an axis, inputs d give the points d0 − d2, d1 + d2, d2 − d1 and d1 − d3. Weights g give
// 2·g0, g0 + g1 + g2, g0 − g1 + g2 and 2·g2, which are twice the usual ones and so whole. Their
// products m give m0 + m1 + m2 and m1 − m2 − m3. Over both axes, that is 4 times each sum.
#ifndef QUERN_UKERNELS_MATMUL_I8_WINOGRAD_WINOGRAD_H
#define QUERN_UKERNELS_MATMUL_I8_WINOGRAD_WINOGRAD_H

#include "src/ukernels/requantize.h"

// Points and constants are read and written in whole runs of this many channels.
#define QUERN_INT8_WINOGRAD_RUN 32

QUERN_BEGIN_DECLARATIONS

// One value for each channel, as requantize.h makes them.
struct quern_channel_constants {
  const uint32_t *starts, *multipliers, *shifts;
};

// Pixels and points go row by row, and steps are in bytes.
struct quern_i8_winograd_config {
  const char* name;
  void (*transform_input)(size_t channels, const int8_t* const pixels[16], int16_t* points,
                          size_t point_step);
  void (*transform_output)(size_t channels, const uint32_t* products, size_t point_step,
                           const struct quern_channel_constants* constants,
                           const struct quern_epilogue* epilogue, int8_t* const pixels[4]);
};
const struct quern_i8_winograd_config* quern_get_i8_winograd_config(void);
const struct quern_i8_winograd_config* quern_list_i8_winograd_config(size_t index);

QUERN_END_DECLARATIONS

#endif
