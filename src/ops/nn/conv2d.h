// What the convolution's algorithms share.
#ifndef QUERN_OPS_NN_CONV2D_H
#define QUERN_OPS_NN_CONV2D_H

#include "quern/gemm-ukernel.h"
#include "src/base/sizes.h"
#include "src/ops/common/parallel.h"
#include "src/ops/nn/conv2d-method.h"
#include "src/ops/nn/geometry.h"
#include "src/ukernels/matmul/f32_winograd/winograd.h"
#include "src/ukernels/matmul/f32_winograd_product/product.h"

struct quern_conv2d {
  struct quern_window window;
  size_t groups;
  // Channels in one group.
  size_t group_inputs, group_outputs;
  float min, max;
  struct quern_conv2d_method method;
  size_t l2_size;
  bool is_intel_server;
  // Every family has the same lanes, since all come from one ISA.
  size_t lanes;
  const struct quern_f32_igemm_config* igemm;
  const struct quern_f32_dwconv_config* dwconv;
  const struct quern_f32_gemm_config* gemm;
  const struct quern_f32_winograd_config* winograd;
  const struct quern_f32_winograd_product_config* product;
  float* weights;
  // NULL if there is none.
  float* bias;
};

struct quern_conv2d_job {
  const struct quern_conv2d* conv;
  struct quern_geometry geometry;
  const float* input;
  const float* residual;
  float* output;
};

static inline bool quern_is_depthwise(const struct quern_conv2d* conv) {
  return conv->group_inputs == 1 && conv->group_outputs == 1;
}

// Rounds a channel count up. The lanes are a power of two.
static inline size_t quern_whole_vectors(const struct quern_conv2d* conv, size_t channels) {
  return (channels + conv->lanes - 1) & ~(conv->lanes - 1);
}

// The width of the fewest even panels of outputs that are at most `most` wide. A last panel of one
// vector would run at half speed.
static inline size_t quern_even_panel(const struct quern_conv2d* conv, size_t most) {
  const size_t panels = size_divide_up(conv->group_outputs, most);
  return quern_whole_vectors(conv, size_divide_up(conv->group_outputs, panels));
}

// How an algorithm packs and runs.
struct quern_conv2d_driver {
  // Floats, saturating.
  size_t (*packed_count)(const struct quern_conv2d* conv);
  void (*pack)(const struct quern_conv2d* conv, const float* weights);
  // Bytes for each thread. NULL if it needs none.
  size_t (*scratch_size)(const struct quern_conv2d* conv, const struct quern_geometry* geometry);
  void (*run)(const struct quern_conv2d_job* job, const struct quern_workers* workers);
};

extern const struct quern_conv2d_driver quern_direct_driver;
extern const struct quern_conv2d_driver quern_depthwise_driver;
extern const struct quern_conv2d_driver quern_winograd_driver;

// The cheapest method for `geometry` that computes `algorithm`. False if there is none.
bool quern_choose_conv2d_method(struct quern_conv2d* conv, const struct quern_geometry* geometry,
                                enum quern_conv2d_algorithm algorithm);

#endif
