// Direct convolution where each channel is a group of its own.
#include "src/ops/nn/conv2d/driver.h"
#include "src/ukernels/channelwise/channelwise.h"

struct plan {
  quern_region_ukernel_fn ukernel;
  // All but the tensors and the epilogue.
  struct quern_region whole;
};

static size_t padded_channels(const struct quern_conv2d_layer* layer) {
  return size_round_up(layer->groups, quern_get_f32_dwconv_config()->lanes);
}

static size_t packed_size(const struct quern_conv2d_layer* layer) {
  return size_mul3(quern_count_taps(layer), padded_channels(layer), sizeof(float));
}

// [tap][channels, padded to vectors].
static void pack(const struct quern_conv2d_layer* layer, const void* weights, void* packed,
                 void* plan) {
  const size_t taps = quern_count_taps(layer);
  const size_t width = padded_channels(layer);
  const float* plain = weights;
  float* rows = packed;
  for (size_t tap = 0; tap < taps; tap++) {
    for (size_t c = 0; c < width; c++) {
      rows[tap * width + c] = c < layer->groups ? plain[c * taps + tap] : 0.0f;
    }
  }
  *(struct plan*)plan = (struct plan){
      quern_get_f32_dwconv_config()->ukernel,
      {
          .tap_rows.weight_step = layer->window.x.kernel * width * sizeof(float),
          .tap_columns.weight_step = width * sizeof(float),
          .channels = layer->groups,
          .weights = packed,
      },
  };
}

static void run(const void* context, const struct quern_conv2d_job* job,
                const struct quern_workers* workers) {
  const struct plan* plan = context;
  struct quern_region whole = plan->whole;
  whole.input = job->input;
  whole.output = job->output;
  whole.epilogue = job->epilogue;
  quern_run_channelwise(&job->geometry, plan->ukernel, &whole, workers);
}

const struct quern_conv2d_driver quern_depthwise_driver = {
    quern_is_depthwise, quern_unrivalled_cost, sizeof(struct plan), packed_size, pack, NULL, run};
