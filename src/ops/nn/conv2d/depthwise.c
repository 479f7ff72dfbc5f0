// Direct convolution where each channel is a group of its own, or its outputs are one vector.
#include "src/ops/nn/axes.h"
#include "src/ops/nn/conv2d/cost.h"
#include "src/ops/nn/conv2d/driver.h"
#include "src/ukernels/channelwise/f32_dwconv/dwconv.h"

// The rows of a box, whose strips find the columns that they share still in L2.
enum { band_rows = 14 };

struct plan {
  const struct quern_f32_dwconv_config* config;
  size_t channels, inputs, outputs, taps;
  const float* weights;
};

// The best whose vectors suit the channels. The scalar one always does.
static const struct quern_f32_dwconv_config* choose_config(const struct quern_conv2d_layer* layer) {
  const bool is_depthwise = quern_is_depthwise(layer);
  for (size_t index = 0;; index++) {
    const struct quern_f32_dwconv_config* config =
        is_depthwise ? quern_list_f32_dwconv_config(index) : quern_list_f32_gconv_config(index);
    if (is_depthwise ? config->lanes <= layer->groups : layer->group_outputs % config->lanes == 0) {
      return config;
    }
  }
}

// The matrix product is better at wider groups, and the kernels slide along no other window.
static bool supports(const struct quern_conv2d_layer* layer) {
  const struct quern_window_axis* x = &layer->window.x;
  return quern_is_depthwise(layer) ||
         (x->kernel == 3 && x->stride <= 2 && layer->group_inputs <= 32 &&
          layer->group_outputs == choose_config(layer)->lanes && layer->group_outputs > 1);
}

static double cost(const struct quern_conv2d_layer* layer, const struct quern_geometry* geometry) {
  const size_t lanes = choose_config(layer)->lanes;
  const double products = (double)quern_count_taps(layer) * (double)layer->group_inputs;
  const double vectors = cost_count_vectors(layer->groups * layer->group_outputs, lanes);
  // A group's tile is slow on rows too short to slide along, or if its inputs overfill a set of L1.
  const bool collides = layer->window.x.stride == 2 && layer->window.input_pixel_size % 4096 == 0;
  const bool is_slow = !quern_is_depthwise(layer) && (geometry->output_width < 4 || collides);
  const double slack = is_slow ? 3.5 : 1.15;
  return (double)quern_count_output_pixels(geometry) *
         (vectors * (products + 4) * slack * cost_of_vector(lanes) + 3) / (double)layer->groups;
}

static size_t packed_size(const struct quern_conv2d_layer* layer) {
  const size_t channels =
      size_round_up(layer->groups * layer->group_outputs, choose_config(layer)->lanes);
  return size_mul3(quern_count_taps(layer), channels, layer->group_inputs * sizeof(float));
}

static void pack(const struct quern_conv2d_layer* layer, const void* weights, void* packed,
                 void* context) {
  struct plan* plan = context;
  *plan = (struct plan){choose_config(layer),    layer->groups * layer->group_outputs,
                        layer->group_inputs,     layer->group_outputs,
                        quern_count_taps(layer), packed};
  quern_pack_f32_dwconv(plan->config->lanes, plan->channels, plan->inputs, layer->window.y.kernel,
                        layer->window.x.kernel, weights, packed);
}

// The bytes of input beyond which strips lose to rows, even if a stride leaves the output in L2.
enum { most_strip_input = 3 << 20 };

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
      .group_inputs = job->plan->inputs,
      .group_outputs = job->plan->outputs,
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
  const size_t tasks =
      quern_wanted_boxes(workers->count, size_mul3(outputs, plan->inputs, plan->taps));
  const bool is_large = outputs * sizeof(float) > workers->count * quern_get_cpu()->l2_size ||
                        quern_input_size(&tensors->geometry) > workers->count * most_strip_input;
  const bool streams = plan->inputs * plan->outputs == 1 && is_large;
  const struct job job = {plan, tensors, quern_make_bands(&tensors->geometry, band_rows, tasks),
                          streams};
  quern_run_tasks(workers, run_task, &job, quern_count_boxes(&job.grid));
}

const struct quern_conv2d_driver quern_depthwise_driver = {
    supports, cost, sizeof(struct plan), packed_size, pack, NULL, run};
