// What a convolution's algorithm must provide. Drivers know nothing of each other.
#ifndef QUERN_OPS_NN_CONV2D_DRIVER_H
#define QUERN_OPS_NN_CONV2D_DRIVER_H

#include "src/ops/common/parallel.h"
#include "src/ops/nn/geometry.h"

// A layer, and the way to run it.
struct quern_conv2d_layer {
  struct quern_window window;
  size_t groups;
  // Channels in one group.
  size_t group_inputs, group_outputs;
  // The driver's own, from the table of methods.
  const void* setting;
  // For int8, and only until the weights are packed.
  const struct quern_requantization* requantization;
};

struct quern_conv2d_job {
  struct quern_geometry geometry;
  const void* input;
  void* output;
  struct quern_epilogue epilogue;
};

// A plan is the driver's own struct: its kernels, and where its weights are.
struct quern_conv2d_driver {
  bool (*supports)(const struct quern_conv2d_layer* layer);
  // Of one group, in the cycles of cost.h. It is asked only where there is a choice.
  double (*cost)(const struct quern_conv2d_layer* layer, const struct quern_geometry* geometry);
  size_t plan_size;
  // In bytes, saturating.
  size_t (*packed_size)(const struct quern_conv2d_layer* layer);
  // Fills in the plan, and packs OIHW weights.
  void (*pack)(const struct quern_conv2d_layer* layer, const void* weights, void* packed,
               void* plan);
  // Bytes for each thread. NULL if it needs none.
  size_t (*scratch_size)(const void* plan, const struct quern_geometry* geometry);
  // The batch is not 0.
  void (*run)(const void* plan, const struct quern_conv2d_job* job,
              const struct quern_workers* workers);
};

extern const struct quern_conv2d_driver quern_direct_driver;
extern const struct quern_conv2d_driver quern_depthwise_driver;
extern const struct quern_conv2d_driver quern_planar_driver;
extern const struct quern_conv2d_driver quern_winograd_driver;
extern const struct quern_conv2d_driver quern_int8_direct_driver;
extern const struct quern_conv2d_driver quern_int8_winograd_driver;
extern const struct quern_conv2d_driver quern_int8_depthwise_driver;
extern const struct quern_conv2d_driver quern_int8_depthwise3x3_driver;

// For a driver that no later one in its table comes near.
static inline double quern_unrivalled_cost(const struct quern_conv2d_layer* layer,
                                           const struct quern_geometry* geometry) {
  (void)layer;
  (void)geometry;
  return 0;
}

static inline bool quern_is_depthwise(const struct quern_conv2d_layer* layer) {
  return layer->group_inputs == 1 && layer->group_outputs == 1;
}

static inline bool quern_suits_winograd(const struct quern_window* window) {
  const struct quern_window_axis *y = &window->y, *x = &window->x;
  return y->kernel == 3 && x->kernel == 3 &&
         (y->stride | y->dilation | x->stride | x->dilation) == 1;
}

static inline size_t quern_count_taps(const struct quern_conv2d_layer* layer) {
  return size_mul(layer->window.y.kernel, layer->window.x.kernel);
}

#endif
