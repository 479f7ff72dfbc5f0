// Constant weights, packed once for a matrix product of any number format.
#ifndef QUERN_OPS_NN_WEIGHTS_H
#define QUERN_OPS_NN_WEIGHTS_H

#include "src/ukernels/matmul/matmul.h"

// They are [group][panel of channels][tap][the config's own layout].
struct quern_weights {
  const struct quern_matmul_config* config;
  size_t groups, taps;
  // In one group.
  size_t channels, depth;
  size_t panel_channels;
  // In bytes, saturating.
  size_t panel_size, group_size, size;
  void* packed;
  // Nonzero if this many taps are gathered into the depth, one after another, and `taps` is 1.
  size_t gathered_taps;
};

// Fills in all but `packed`, which the caller points at `size` bytes.
struct quern_weights quern_plan_weights(const struct quern_matmul_config* config, size_t groups,
                                        size_t channels, size_t depth, size_t taps);

// `plain` is [group][channel][depth][tap]. Only int8 weights need `requantization`.
void quern_pack_weights(const struct quern_weights* weights, const void* plain,
                        const struct quern_requantization* requantization);
void quern_unpack_weights(const struct quern_weights* weights, void* plain);

#endif
