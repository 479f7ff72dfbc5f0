// What Winograd's packing, blocking and cost model share.
#ifndef QUERN_OPS_NN_WINOGRAD_H
#define QUERN_OPS_NN_WINOGRAD_H

#include "src/base/sizes.h"
#include "src/ops/nn/conv2d.h"

// Along one side of a full tile.
static inline size_t quern_winograd_points(const struct quern_conv2d* conv) {
  return conv->method.tile + 2;
}

// Outputs are packed and computed a span at a time, so that a span's weights are read straight
// through. Every span but the last is this wide.
static inline size_t quern_winograd_span(const struct quern_conv2d* conv) {
  const size_t panel = quern_even_panel(conv, conv->gemm->nr);
  // Narrower spans than this would cost more in the output transform's calls.
  const bool even = panel >= 48 && panel < conv->gemm->nr;
  return even ? panel : size_min(quern_whole_vectors(conv, conv->group_outputs), 128);
}

static inline bool quern_winograd_uses_gemm(const struct quern_conv2d* conv) {
  return conv->method.form == quern_fully_transformed;
}

// The shape of one packed filter.
static inline size_t quern_winograd_weight_rows(const struct quern_conv2d* conv) {
  return conv->method.form == quern_plain_weights ? 3 : quern_winograd_points(conv);
}

static inline size_t quern_winograd_weight_columns(const struct quern_conv2d* conv) {
  return quern_winograd_uses_gemm(conv) ? quern_winograd_points(conv) : 3;
}

// Floats of weights for one output channel.
static inline size_t quern_winograd_filter_size(const struct quern_conv2d* conv) {
  return size_mul3(quern_winograd_weight_rows(conv), quern_winograd_weight_columns(conv),
                   conv->group_inputs);
}

// Floats of weights for all groups, saturating.
static inline size_t quern_winograd_weight_count(const struct quern_conv2d* conv) {
  return size_mul3(conv->groups, quern_whole_vectors(conv, conv->group_outputs),
                   quern_winograd_filter_size(conv));
}

// After the weights come zeros, which stand in for a row of padding.
size_t quern_winograd_packed_count(const struct quern_conv2d* conv);
void quern_pack_winograd(const struct quern_conv2d* conv, const float* weights);

// The most tiles that are transformed and multiplied together.
size_t quern_winograd_block_tiles(const struct quern_conv2d* conv,
                                  const struct quern_geometry* geometry);

#endif
