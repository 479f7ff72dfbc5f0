// Direct int8 convolution: a matrix product over windows that are gathered with their padding.
#include "src/ops/nn/conv2d/cost.h"
#include "src/ops/nn/conv2d/driver.h"
#include "src/ops/nn/matmul.h"
#include "src/ukernels/requantize.h"

struct plan {
  struct quern_weights weights;
  unsigned char padding;
};

static struct quern_weights plan_weights(const struct quern_conv2d_layer* layer) {
  const size_t taps = quern_count_taps(layer);
  struct quern_weights weights =
      quern_plan_weights(quern_get_i8_matmul_config(), layer->groups, layer->group_outputs,
                         taps * layer->group_inputs, 1);
  weights.gathered_taps = quern_is_pointwise(&layer->window) ? 0 : taps;
  return weights;
}

static bool supports(const struct quern_conv2d_layer* layer) {
  (void)layer;
  return true;
}

// Each word of a prepared input takes about as long as a float would.
static double cost(const struct quern_conv2d_layer* layer, const struct quern_geometry* g) {
  const struct quern_weights weights = plan_weights(layer);
  const size_t lanes = weights.config->lanes;
  const double words = (double)weights.config->prepared_size(weights.depth) / 4;
  const double pixels = (double)(g->batch * g->output_height * g->output_width);
  const double vectors = cost_count_vectors(layer->group_outputs, lanes);
  const double pixel =
      vectors * (words + 8) * cost_of_vector(lanes) + 20 + (double)weights.depth / 8;
  return cost_of_both(pixels * pixel, cost_of_reading((double)weights.group_size, 0));
}

static size_t packed_size(const struct quern_conv2d_layer* layer) {
  return plan_weights(layer).size;
}

static void pack(const struct quern_conv2d_layer* layer, const void* weights, void* packed,
                 void* context) {
  struct plan* plan = context;
  *plan =
      (struct plan){plan_weights(layer), (unsigned char)layer->requantization->input.zero_point};
  plan->weights.packed = packed;
  quern_pack_weights(&plan->weights, weights, layer->requantization);
}

static size_t scratch_size(const void* context, const struct quern_geometry* geometry) {
  const struct plan* plan = context;
  return quern_packed_scratch_size(&plan->weights, quern_count_output_pixels(geometry));
}

static void run(const void* context, const struct quern_conv2d_job* job,
                const struct quern_workers* workers) {
  const struct plan* plan = context;
  struct quern_matmul matmul =
      quern_dense_matmul(&plan->weights, quern_count_output_pixels(&job->geometry), job->input,
                         job->output, job->epilogue);
  matmul.geometry = plan->weights.gathered_taps != 0 ? &job->geometry : NULL;
  matmul.padding = plan->padding;
  quern_run_matmul(&matmul, workers);
}

const struct quern_conv2d_driver quern_int8_direct_driver = {
    supports, cost, sizeof(struct plan), packed_size, pack, scratch_size, run};
