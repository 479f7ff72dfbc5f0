#include "src/ops/nn/conv2d/convolution.h"

#include "src/ops/common/buffers.h"
#include "src/ops/common/scratch.h"
#include "src/ops/nn/layer-memory.h"

// The side of the image that is assumed when the caller expects none.
enum { typical_size = 28 };

enum quern_status quern_describe_conv2d(const struct quern_conv2d_shape* shape,
                                        struct quern_conv2d_layer* layer) {
  const size_t inputs = shape->input_channels, outputs = shape->output_channels;
  QUERN_RETURN_IF_ERROR(quern_check_channels(inputs, outputs));
  QUERN_RETURN_IF_ERROR(quern_check_window(&shape->window));
  const size_t groups = shape->groups;
  if (groups == 0 || inputs % groups != 0 || outputs % groups != 0) {
    return quern_status_invalid_groups;
  }
  *layer = (struct quern_conv2d_layer){shape->window,    groups, inputs / groups,
                                       outputs / groups, NULL,   NULL};
  return quern_status_success;
}

// The expected size is a hint: one that no run would accept counts as unknown.
static struct quern_geometry expected_geometry(const struct quern_conv2d_shape* shape) {
  const struct quern_window* window = &shape->window;
  struct quern_geometry expected;
  if (quern_make_geometry(window, size_max(shape->expected_batch, 1), shape->expected_height,
                          shape->expected_width, &expected) != quern_status_success) {
    expected =
        (struct quern_geometry){*window, 1, typical_size, typical_size, typical_size, typical_size};
  }
  return expected;
}

static double cost_of(const struct quern_conv2d_method* method, struct quern_conv2d_layer layer,
                      const struct quern_geometry* geometry) {
  layer.setting = method->setting;
  return method->driver->cost(&layer, geometry);
}

// NULL if there is none.
static const struct quern_conv2d_method* cheapest_method(struct quern_conv2d_candidates candidates,
                                                         const struct quern_conv2d_layer* layer,
                                                         struct quern_geometry expected) {
  const struct quern_conv2d_method *best = NULL, *method = NULL;
  for (size_t i = 0; (method = candidates.list(i)) != NULL; i++) {
    const bool wanted = (candidates.only == NULL || candidates.only == method) &&
                        (candidates.algorithm == quern_conv2d_algorithm_auto ||
                         candidates.algorithm == method->algorithm);
    if (wanted && method->driver->supports(layer) &&
        (best == NULL || cost_of(method, *layer, &expected) < cost_of(best, *layer, &expected))) {
      best = method;
    }
  }
  return best;
}

enum quern_status quern_create_convolution(const struct quern_conv2d_shape* shape,
                                           struct quern_conv2d_layer layer,
                                           struct quern_conv2d_candidates candidates,
                                           const void* weights, struct quern_epilogue epilogue,
                                           struct quern_convolution** convolution) {
  const struct quern_conv2d_method* method =
      cheapest_method(candidates, &layer, expected_geometry(shape));
  if (method == NULL) {
    return quern_status_unsupported_algorithm;
  }
  layer.setting = method->setting;
  const struct quern_conv2d_driver* driver = method->driver;
  const size_t plan_at = size_round_up(sizeof **convolution, _Alignof(max_align_t));
  struct quern_layer_memory memory;
  QUERN_RETURN_IF_ERROR(quern_allocate_layer(plan_at + driver->plan_size,
                                             driver->packed_size(&layer), &epilogue,
                                             shape->output_channels, &memory));
  struct quern_convolution* created = memory.layer;
  *created = (struct quern_convolution){layer.window, epilogue, method, (char*)created + plan_at};
  driver->pack(&layer, weights, memory.weights, created->plan);
  *convolution = created;
  return quern_status_success;
}

static enum quern_status measure(const struct quern_convolution* conv, size_t batch, size_t height,
                                 size_t width, struct quern_geometry* geometry,
                                 size_t* scratch_size) {
  QUERN_RETURN_IF_ERROR(quern_make_geometry(&conv->window, batch, height, width, geometry));
  const struct quern_conv2d_driver* driver = conv->method->driver;
  *scratch_size =
      batch != 0 && driver->scratch_size != NULL ? driver->scratch_size(conv->plan, geometry) : 0;
  return quern_status_success;
}

enum quern_status quern_size_convolution_workspace(const struct quern_convolution* convolution,
                                                   size_t batch, size_t height, size_t width,
                                                   size_t thread_count, size_t* workspace_size) {
  struct quern_geometry geometry;
  size_t scratch_size = 0;
  QUERN_RETURN_IF_ERROR(measure(convolution, batch, height, width, &geometry, &scratch_size));
  return quern_size_workspace(scratch_size, thread_count, workspace_size);
}

enum quern_status quern_run_convolution(const struct quern_convolution* convolution, size_t batch,
                                        size_t height, size_t width, const void* input,
                                        const void* residual, void* output, void* workspace,
                                        size_t workspace_size,
                                        const struct quern_threads* threads) {
  struct quern_conv2d_job job;
  size_t scratch_size = 0;
  QUERN_RETURN_IF_ERROR(measure(convolution, batch, height, width, &job.geometry, &scratch_size));
  struct quern_workers workers;
  QUERN_RETURN_IF_ERROR(quern_check_convolution_run(&job.geometry, input, residual, output,
                                                    scratch_size, workspace, workspace_size,
                                                    threads, &workers));
  if (batch != 0) {
    job.input = input;
    job.output = output;
    job.epilogue = convolution->epilogue;
    job.epilogue.addend = residual;
    convolution->method->driver->run(convolution->plan, &job, &workers);
  }
  return quern_status_success;
}
