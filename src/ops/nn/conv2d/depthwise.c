// Direct convolution where each channel is a group of its own.
#include "src/ops/nn/axes.h"
#include "src/ops/nn/conv2d/cost.h"
#include "src/ops/nn/conv2d/driver.h"
#include "src/ukernels/channelwise/f32_dwconv/dwconv.h"

// The rows of a box, whose strips find the columns that they share still in L2.
enum { band_rows = 14 };

struct plan {
  const struct quern_f32_dwconv_config* config;
  size_t channels, taps;
  const float* weights;
};

// The best whose vector the channels fill. The scalar one always does.
static const struct quern_f32_dwconv_config* choose_config(size_t channels) {
  size_t index = 0;
  while (quern_list_f32_dwconv_config(index)->lanes > channels) {
    index++;
  }
  return quern_list_f32_dwconv_config(index);
}

static double cost(const struct quern_conv2d_layer* layer, const struct quern_geometry* geometry) {
  const size_t lanes = choose_config(layer->groups)->lanes;
  const double vector = ((double)quern_count_taps(layer) + 4) * 1.2 * cost_of_vector(lanes);
  return (double)quern_count_output_pixels(geometry) *
         (cost_count_vectors(layer->groups, lanes) * vector + 3) / (double)layer->groups;
}

static size_t packed_size(const struct quern_conv2d_layer* layer) {
  const size_t channels = size_round_up(layer->groups, choose_config(layer->groups)->lanes);
  return size_mul3(quern_count_taps(layer), channels, sizeof(float));
}

static void pack(const struct quern_conv2d_layer* layer, const void* weights, void* packed,
                 void* context) {
  struct plan* plan = context;
  *plan =
      (struct plan){choose_config(layer->groups), layer->groups, quern_count_taps(layer), packed};
  quern_pack_f32_dwconv(plan->config->lanes, plan->channels, plan->taps, weights, packed);
}

struct job {
  const struct plan* plan;
  const struct quern_conv2d_job* tensors;
  struct quern_box_grid grid;
  bool streams;
};

static void run_task(const void* context, size_t task, void* scratch) {
  (void)scratch;
  const struct job* job = context;
  const struct quern_box part = quern_get_box(&job->grid, task);
  struct quern_f32_dwconv_box box = {
      .y = part.axes.y,
      .x = part.axes.x,
      .channels = job->plan->channels,
      .input = (const float*)((const char*)job->tensors->input + part.input),
      .weights = job->plan->weights,
      .output = (float*)((char*)job->tensors->output + part.output),
      .epilogue = job->tensors->epilogue,
      .streams = job->streams,
  };
  quern_advance_epilogue(&box.epilogue, 0, part.addend);
  job->plan->config->ukernel(&box);
}

static void run(const void* context, const struct quern_conv2d_job* tensors,
                const struct quern_workers* workers) {
  const struct plan* plan = context;
  const size_t outputs = quern_count_output_pixels(&tensors->geometry) * plan->channels;
  const size_t tasks = quern_wanted_boxes(workers->count, size_mul(outputs, plan->taps));
  const struct job job = {plan, tensors, quern_make_bands(&tensors->geometry, band_rows, tasks),
                          outputs * sizeof(float) > workers->count * quern_get_cpu()->l2_size};
  quern_run_tasks(workers, run_task, &job, quern_count_boxes(&job.grid));
}

const struct quern_conv2d_driver quern_depthwise_driver = {
    quern_is_depthwise, cost, sizeof(struct plan), packed_size, pack, NULL, run};
