// Direct convolution: a matrix product that reads the image in place, and skips taps on the
// padding.
#include "src/ops/nn/conv2d/cost.h"
#include "src/ops/nn/conv2d/driver.h"
#include "src/ops/nn/conv2d/sparse-input.h"
#include "src/ops/nn/matmul.h"

struct plan {
  struct quern_weights weights;
  // NULL unless the layer can gain by them.
  const struct quern_f32_sparse_matmul_config* sparse;
};

static struct quern_weights plan_weights(const struct quern_conv2d_layer* layer) {
  return quern_plan_weights(quern_is_pointwise(&layer->window) ? quern_get_f32_matmul_config()
                                                               : quern_get_f32_igemm_config(),
                            layer->groups, layer->group_outputs, layer->group_inputs,
                            quern_count_taps(layer));
}

static bool supports(const struct quern_conv2d_layer* layer) { return !quern_is_depthwise(layer); }

static double count_taps_inside(const struct quern_window_axis* axis, size_t size, size_t outputs) {
  double count = 0;
  for (size_t tap = 0; tap < axis->kernel; tap++) {
    count += (double)range_count(
        quern_outputs_of_tap(axis, size, tap, (struct quern_range){0, outputs}));
  }
  return count;
}

static double cost(const struct quern_conv2d_layer* layer, const struct quern_geometry* g) {
  const struct quern_weights weights = plan_weights(layer);
  const size_t lanes = weights.config->lanes;
  const double taps = (double)g->batch *
                      count_taps_inside(&g->window.y, g->height, g->output_height) *
                      count_taps_inside(&g->window.x, g->width, g->output_width);
  const double pixels = (double)(g->batch * g->output_height * g->output_width);
  const double step =
      cost_count_vectors(layer->group_outputs, lanes) * cost_of_vector(lanes) + 0.15;
  // A tile of one vector waits on its own sums, and takes long to store a part of it.
  const double waits = layer->group_outputs <= lanes && weights.taps > 1 ? 0.2 : 0;
  const double stores = layer->group_outputs < lanes ? 8 * pixels : 0;
  // Taps merge only where a pixel has no other group's inputs.
  const double depth = (double)layer->group_inputs + (layer->groups > 1 ? 0.5 : 0);
  const double borders = 2000;
  return cost_of_both((taps * depth + 4 * pixels) * (step + waits) + stores + borders,
                      cost_of_reading((double)weights.group_size, 0));
}

static size_t packed_size(const struct quern_conv2d_layer* layer) {
  return plan_weights(layer).size;
}

static void pack(const struct quern_conv2d_layer* layer, const void* weights, void* packed,
                 void* context) {
  struct plan* plan = context;
  plan->weights = plan_weights(layer);
  plan->weights.packed = packed;
  quern_pack_weights(&plan->weights, weights, NULL);
  plan->sparse =
      quern_is_pointwise(&layer->window) ? quern_find_sparse_kernels(&plan->weights) : NULL;
}

// The same panels and tasks, under another kernel.
static void run_sparse(const struct plan* plan, struct quern_matmul matmul,
                       const struct quern_workers* workers) {
  struct quern_matmul_config config = *plan->weights.config;
  config.ukernel = plan->sparse->ukernel;
  struct quern_weights weights = plan->weights;
  weights.config = &config;
  matmul.packed = &weights;
  quern_run_matmul(&matmul, workers);
}

static void run(const void* context, const struct quern_conv2d_job* job,
                const struct quern_workers* workers) {
  const struct plan* plan = context;
  const struct quern_geometry* g = &job->geometry;
  struct quern_matmul matmul =
      quern_dense_matmul(&plan->weights, g->batch * g->output_height * g->output_width, job->input,
                         job->output, job->epilogue);
  matmul.input_step = g->window.input_step;
  matmul.addend_step = g->window.addend_step;
  matmul.output_step = g->window.output_step;
  matmul.geometry = quern_is_pointwise(&g->window) ? NULL : g;
  if (plan->sparse != NULL && quern_is_sparse_enough(plan->sparse, &matmul)) {
    run_sparse(plan, matmul, workers);
  } else {
    quern_run_matmul(&matmul, workers);
  }
}

const struct quern_conv2d_driver quern_direct_driver = {
    supports, cost, sizeof(struct plan), packed_size, pack, NULL, run};
