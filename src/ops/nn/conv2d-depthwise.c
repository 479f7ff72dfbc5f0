// Direct convolution where each channel is a group of its own.
#include "src/base/sizes.h"
#include "src/ops/nn/conv2d.h"

static size_t tap_size(const struct quern_conv2d* conv) {
  return quern_whole_vectors(conv, conv->groups);
}

static size_t packed_count(const struct quern_conv2d* conv) {
  return size_mul3(conv->window.y.kernel, conv->window.x.kernel, tap_size(conv));
}

// [tap][channels, padded to vectors].
static void pack(const struct quern_conv2d* conv, const float* weights) {
  const size_t taps = conv->window.y.kernel * conv->window.x.kernel;
  const size_t width = tap_size(conv);
  for (size_t tap = 0; tap < taps; tap++) {
    for (size_t c = 0; c < width; c++) {
      conv->weights[tap * width + c] = c < conv->groups ? weights[c * taps + tap] : 0.0f;
    }
  }
}

static void run(const struct quern_conv2d_job* job, const struct quern_workers* workers) {
  const struct quern_conv2d* conv = job->conv;
  const struct quern_window_region whole = {
      .tap_rows.weight_step = conv->window.x.kernel * tap_size(conv),
      .tap_columns.weight_step = tap_size(conv),
      .channels = conv->groups,
      .input = job->input,
      .weights = conv->weights,
      .bias = conv->bias,
      .addend = job->residual,
      .output = job->output,
      .min = conv->min,
      .max = conv->max,
  };
  quern_run_channelwise(&job->geometry, conv->dwconv->ukernel, &whole, workers);
}

const struct quern_conv2d_driver quern_depthwise_driver = {packed_count, pack, NULL, run};
