// f32_matmul for inputs that came through a ReLU. A tile skips each input that is +0 in all of its
// pixels. Given finite weights it has the bits of the same ISA's f32_matmul, except that a sum
// which underflows to zero is always +0.
#ifndef QUERN_UKERNELS_F32_SPARSE_MATMUL_SPARSE_MATMUL_H
#define QUERN_UKERNELS_F32_SPARSE_MATMUL_SPARSE_MATMUL_H

#include "src/ukernels/region.h"

#define QUERN_SPARSE_MAX_DEPTH 4096

QUERN_BEGIN_DECLARATIONS

struct quern_f32_sparse_matmul_config {
  const char* name;
  // It takes a matrix, over f32_matmul's packed panels of at most `channels`.
  quern_region_ukernel_fn ukernel;
  // Lists the inputs that a tile of 1 to `pixels` rows cannot skip, and gives their count. `live`
  // has room for `depth`. The step is in bytes.
  size_t (*list_live)(size_t rows, size_t depth, const void* input, size_t step, uint16_t* live);
  // The register tile.
  size_t pixels, channels, lanes;
};
const struct quern_f32_sparse_matmul_config* quern_get_f32_sparse_matmul_config(void);
const struct quern_f32_sparse_matmul_config* quern_list_f32_sparse_matmul_config(size_t index);

QUERN_END_DECLARATIONS

#endif
