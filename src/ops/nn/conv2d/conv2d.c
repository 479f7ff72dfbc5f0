#include "quern/conv2d.h"

#include "src/base/memory.h"
#include "src/ops/common/buffers.h"
#include "src/ops/common/scratch.h"
#include "src/ops/nn/conv2d/driver.h"
#include "src/ops/nn/conv2d/method.h"
#include "src/ops/nn/epilogue.h"
#include "src/ops/nn/layer-memory.h"

// The side of the image that is assumed when the caller expects none.
enum { typical_size = 28 };

struct quern_conv2d {
  struct quern_window window;
  struct quern_epilogue epilogue;
  const struct quern_conv2d_method* method;
  // The driver's.
  max_align_t plan[];
};

static enum quern_status describe(const struct quern_conv2d_options* o,
                                  struct quern_conv2d_layer* layer) {
  QUERN_RETURN_IF_ERROR(quern_check_channels(o->input_channels, o->output_channels));
  const struct quern_window window = QUERN_WINDOW_OF(o, size_mul(o->input_channels, sizeof(float)),
                                                     size_mul(o->output_channels, sizeof(float)));
  QUERN_RETURN_IF_ERROR(quern_check_window(&window));
  if (o->groups == 0 || o->input_channels % o->groups != 0 || o->output_channels % o->groups != 0) {
    return quern_status_invalid_groups;
  }
  *layer = (struct quern_conv2d_layer){window, o->groups, o->input_channels / o->groups,
                                       o->output_channels / o->groups, NULL};
  return quern_status_success;
}

// The expected size is a hint: one that no run would accept counts as unknown.
static struct quern_geometry expected_geometry(const struct quern_conv2d_options* o,
                                               const struct quern_window* window) {
  struct quern_geometry expected;
  if (quern_make_geometry(window, size_max(o->expected_batch, 1), o->expected_height,
                          o->expected_width, &expected) != quern_status_success) {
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

// The cheapest method that computes the algorithm, or NULL. Unless `only` is NULL, it is the one
// candidate.
static const struct quern_conv2d_method* choose_method(const struct quern_conv2d_options* o,
                                                       const struct quern_conv2d_layer* layer,
                                                       const struct quern_conv2d_method* only) {
  const struct quern_geometry expected = expected_geometry(o, &layer->window);
  const struct quern_conv2d_method *best = NULL, *method = NULL;
  for (size_t i = 0; (method = quern_list_conv2d_methods(i)) != NULL; i++) {
    const bool wanted =
        (only == NULL || only == method) &&
        (o->algorithm == quern_conv2d_algorithm_auto || o->algorithm == method->algorithm);
    if (wanted && method->driver->supports(layer) &&
        (best == NULL || cost_of(method, *layer, &expected) < cost_of(best, *layer, &expected))) {
      best = method;
    }
  }
  return best;
}

enum quern_status quern_create_conv2d_by(const struct quern_conv2d_method* method,
                                         const struct quern_conv2d_options* options,
                                         const float* weights, const float* bias,
                                         struct quern_conv2d** op) {
  struct quern_conv2d_options o = quern_default_conv2d_options();
  QUERN_RETURN_IF_ERROR(quern_read_options(
      options, QUERN_SIZE_THROUGH(struct quern_conv2d_options, algorithm), &o, sizeof o));
  if (weights == NULL || op == NULL) {
    return quern_status_null_pointer;
  }
  struct quern_conv2d_layer layer;
  struct quern_epilogue epilogue;
  QUERN_RETURN_IF_ERROR(describe(&o, &layer));
  QUERN_RETURN_IF_ERROR(quern_make_epilogue(o.activation, o.output_min, o.output_max, &epilogue));
  if ((unsigned)o.algorithm > quern_conv2d_algorithm_winograd63) {
    return quern_status_invalid_enum;
  }
  method = choose_method(&o, &layer, method);
  if (method == NULL) {
    return quern_status_unsupported_algorithm;
  }
  layer.setting = method->setting;

  const struct quern_conv2d_driver* driver = method->driver;
  struct quern_layer_memory memory;
  QUERN_RETURN_IF_ERROR(quern_allocate_layer(sizeof(struct quern_conv2d) + driver->plan_size,
                                             driver->packed_size(&layer), bias,
                                             size_mul(o.output_channels, sizeof *bias), &memory));
  struct quern_conv2d* conv = memory.layer;
  epilogue.bias = memory.bias;
  *conv = (struct quern_conv2d){layer.window, epilogue, method};
  driver->pack(&layer, weights, memory.weights, conv->plan);
  *op = conv;
  return quern_status_success;
}

enum quern_status quern_create_conv2d(const struct quern_conv2d_options* options,
                                      const float* weights, const float* bias,
                                      struct quern_conv2d** op) {
  return quern_create_conv2d_by(NULL, options, weights, bias, op);
}

enum quern_status quern_get_conv2d_algorithm(const struct quern_conv2d* op,
                                             enum quern_conv2d_algorithm* algorithm) {
  if (op == NULL || algorithm == NULL) {
    return quern_status_null_pointer;
  }
  *algorithm = op->method->algorithm;
  return quern_status_success;
}

enum quern_status quern_get_conv2d_output_size(const struct quern_conv2d* op, size_t height,
                                               size_t width, size_t* output_height,
                                               size_t* output_width) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  return quern_get_window_output_size(&op->window, height, width, output_height, output_width);
}

static enum quern_status measure(const struct quern_conv2d* conv, size_t batch, size_t height,
                                 size_t width, struct quern_geometry* geometry,
                                 size_t* scratch_size) {
  if (conv == NULL) {
    return quern_status_null_pointer;
  }
  QUERN_RETURN_IF_ERROR(quern_make_geometry(&conv->window, batch, height, width, geometry));
  const struct quern_conv2d_driver* driver = conv->method->driver;
  *scratch_size =
      batch != 0 && driver->scratch_size != NULL ? driver->scratch_size(conv->plan, geometry) : 0;
  return quern_status_success;
}

enum quern_status quern_get_conv2d_workspace_size(const struct quern_conv2d* op, size_t batch,
                                                  size_t height, size_t width, size_t thread_count,
                                                  size_t* workspace_size) {
  struct quern_geometry geometry;
  size_t scratch_size = 0;
  QUERN_RETURN_IF_ERROR(measure(op, batch, height, width, &geometry, &scratch_size));
  return quern_size_workspace(scratch_size, thread_count, workspace_size);
}

enum quern_status quern_run_conv2d(const struct quern_conv2d* op, size_t batch, size_t height,
                                   size_t width, const float* input, const float* residual,
                                   float* output, void* workspace, size_t workspace_size,
                                   const struct quern_threads* threads) {
  struct quern_conv2d_job job;
  size_t scratch_size = 0;
  QUERN_RETURN_IF_ERROR(measure(op, batch, height, width, &job.geometry, &scratch_size));
  const struct quern_span spans[] = {
      quern_input_span(input, quern_input_size(&job.geometry)),
      quern_residual_span(residual, quern_output_size(&job.geometry)),
      quern_output_span(output, quern_output_size(&job.geometry)),
  };
  struct quern_workers workers;
  QUERN_RETURN_IF_ERROR(quern_check_run(QUERN_COUNT_OF(spans), spans, scratch_size, workspace,
                                        workspace_size, threads, &workers));
  if (batch != 0) {
    job.input = input;
    job.output = output;
    job.epilogue = op->epilogue;
    job.epilogue.addend = residual;
    op->method->driver->run(op->plan, &job, &workers);
  }
  return quern_status_success;
}

void quern_delete_conv2d(struct quern_conv2d* op) { quern_free(op); }
