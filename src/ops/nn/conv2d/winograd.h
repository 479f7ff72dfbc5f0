// What Winograd's packing, blocking and cost model share.
#ifndef QUERN_OPS_NN_CONV2D_WINOGRAD_H
#define QUERN_OPS_NN_CONV2D_WINOGRAD_H

#include "src/ops/nn/conv2d/driver.h"
#include "src/ops/nn/weights.h"
#include "src/ukernels/matmul/f32_winograd/winograd.h"
#include "src/ukernels/matmul/f32_winograd_product/product.h"

// How far the weights are transformed when they are packed. f32_winograd_product finishes the
// untransformed and the half-transformed ones.
enum quern_weight_form { quern_untransformed, quern_half_transformed, quern_fully_transformed };

struct quern_winograd_setting {
  // Outputs along a side of a tile.
  size_t tile;
  enum quern_weight_form form;
};

struct quern_winograd {
  struct quern_conv2d_layer layer;
  struct quern_winograd_setting setting;
  // The three families hand each other whole vectors, so these variants have the same lanes.
  size_t lanes;
  const struct quern_f32_winograd_config* transforms;
  const struct quern_matmul_config* matmul;
  const struct quern_f32_winograd_product_config* product;
  float* weights;
};

// All but the weights.
struct quern_winograd quern_plan_winograd(const struct quern_conv2d_layer* layer);

// Rounds a channel count up. The lanes are a power of two.
static inline size_t quern_winograd_whole_vectors(const struct quern_winograd* plan,
                                                  size_t channels) {
  return (channels + plan->lanes - 1) & ~(plan->lanes - 1);
}

// Along one side of a full tile.
static inline size_t quern_winograd_points(const struct quern_winograd* plan) {
  return plan->setting.tile + 2;
}

// Outputs are packed and computed a span at a time, so that a span's weights are read straight
// through. Every span but the last is this wide.
static inline size_t quern_winograd_span(const struct quern_winograd* plan) {
  const size_t panel = quern_even_panel(plan->matmul, plan->layer.group_outputs);
  // Narrower spans than this would cost more in the output transform's calls.
  const bool even = panel >= 48 && panel < plan->matmul->channels;
  return even ? panel
              : size_min(quern_winograd_whole_vectors(plan, plan->layer.group_outputs), 128);
}

static inline bool quern_winograd_uses_matmul(const struct quern_winograd* plan) {
  return plan->setting.form == quern_fully_transformed;
}

// The shape of one packed filter.
static inline size_t quern_winograd_weight_rows(const struct quern_winograd* plan) {
  return plan->setting.form == quern_untransformed ? 3 : quern_winograd_points(plan);
}

static inline size_t quern_winograd_weight_columns(const struct quern_winograd* plan) {
  return quern_winograd_uses_matmul(plan) ? quern_winograd_points(plan) : 3;
}

// Floats of weights for one output channel.
static inline size_t quern_winograd_filter_size(const struct quern_winograd* plan) {
  return size_mul3(quern_winograd_weight_rows(plan), quern_winograd_weight_columns(plan),
                   plan->layer.group_inputs);
}

// Floats of weights for all groups, saturating.
static inline size_t quern_winograd_weight_count(const struct quern_winograd* plan) {
  return size_mul3(plan->layer.groups,
                   quern_winograd_whole_vectors(plan, plan->layer.group_outputs),
                   quern_winograd_filter_size(plan));
}

// These three are the driver's. After the weights come zeros, which stand in for a pixel of
// padding.
size_t quern_winograd_packed_size(const struct quern_conv2d_layer* layer);
void quern_pack_winograd(const struct quern_conv2d_layer* layer, const void* weights, void* packed,
                         void* plan);
double quern_winograd_cost(const struct quern_conv2d_layer* layer,
                           const struct quern_geometry* geometry);

// The most tiles that are transformed and multiplied together.
size_t quern_winograd_block_tiles(const struct quern_winograd* plan,
                                  const struct quern_geometry* geometry);

#endif
