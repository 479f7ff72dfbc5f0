// The kernels over a region whose channels do not mix. All are f32.
#ifndef QUERN_UKERNELS_CHANNELWISE_CHANNELWISE_H
#define QUERN_UKERNELS_CHANNELWISE_CHANNELWISE_H

#include "src/ukernels/region.h"

QUERN_BEGIN_DECLARATIONS

struct quern_channelwise_config {
  const char* name;
  quern_region_ukernel_fn ukernel;
  // The register tile.
  size_t pixels, lanes;
};

// The largest tap, or NaN if any is. No taps give −Inf. It ignores the epilogue, and stores its
// pixels in order, so they may overlap.
QUERN_DECLARE_FAMILY(f32_maxpool, quern_channelwise_config);
// The sum of the taps, taken row by row, over the float that `weights` points to. If that is NULL,
// over their count. No taps give 0. It ignores the epilogue.
QUERN_DECLARE_FAMILY(f32_avgpool, quern_channelwise_config);
// Each channel times its own weight. A tap's weights are one row, padded to whole vectors.
QUERN_DECLARE_FAMILY(f32_weighted_sum, quern_channelwise_config);

QUERN_END_DECLARATIONS

#endif
