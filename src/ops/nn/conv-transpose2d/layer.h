// What a transposed convolution's create hands to its runs.
#ifndef QUERN_OPS_NN_CONV_TRANSPOSE2D_LAYER_H
#define QUERN_OPS_NN_CONV_TRANSPOSE2D_LAYER_H

#include "quern/conv-transpose2d.h"
#include "src/ops/nn/conv-transpose2d/phases.h"
#include "src/ops/nn/weights.h"

struct quern_conv_transpose2d {
  struct quern_window window;
  struct quern_phases y, x;
  struct quern_epilogue epilogue;
  quern_region_ukernel_fn ukernel;
  // A depthwise layer's have no config. They are one panel of a depth of 0, in which each tap is a
  // row of all the channels.
  struct quern_weights weights;
};

// The bytes of one tap, in a panel of `channels`.
static inline size_t quern_transposed_tap_size(const struct quern_weights* weights,
                                               size_t channels) {
  return weights->config != NULL ? weights->config->packed_size(channels, weights->depth)
                                 : weights->panel_size / weights->taps;
}

#endif
