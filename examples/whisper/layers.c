#include "examples/whisper/layers.h"

#include <stdlib.h>

#include "examples/support/support.h"

void* get_workspace(struct runner* runner, size_t size) {
  if (size > runner->workspace_size) {
    runner->workspace = reallocate(runner->workspace, size);
    runner->workspace_size = size;
  }
  return runner->workspace;
}

struct scope enter_scope(struct scope outer, const char* name) {
  struct scope inner = outer;
  const size_t length = strlen(outer.name);
  snprintf(inner.name + length, sizeof inner.name - length, ".%s", name);
  return inner;
}

static struct tensor find_weight(struct scope scope, struct shape shape) {
  return find_tensor(scope.file, scope.name, "weight", shape);
}

static struct tensor find_bias(struct scope scope, size_t size) {
  return find_tensor(scope.file, scope.name, "bias", (struct shape){{size}});
}

// A few rows at a time, so that the whole matrix is never held in f32.
static void read_weights(struct tensor tensor, enum quern_type type, char* weights, float* scales) {
  enum { most_rows = 64 };
  const size_t columns = tensor.columns;
  float* values = allocate(most_rows * columns, sizeof *values);
  for (size_t row = 0; row < tensor.rows; row += most_rows) {
    const size_t rows = tensor.rows - row < most_rows ? tensor.rows - row : most_rows;
    char* target = weights + row * columns * size_of(type);
    read_rows(tensor, row, rows, type == quern_type_f32 ? (float*)target : values);
    if (type == quern_type_i8) {
      check(quern_quantize_weights(quern_weight_format_int8, rows, columns, values, target,
                                   scales + row),
            tensor.file->path);
    } else if (type == quern_type_f16) {
      convert_values(rows * columns, quern_type_f32, values, type, target);
    }
  }
  free(values);
}

struct linear load_linear(struct scope scope, const char* const* names, size_t outputs,
                          size_t inputs, enum quern_activation activation) {
  const size_t row_size = inputs * size_of(scope.weight_type);
  char* weights = NULL;
  float *scales = NULL, *bias = NULL;
  size_t total = 0;
  for (; *names != NULL; names++, total += outputs) {
    const struct scope part = enter_scope(scope, *names);
    const struct tensor tensor = find_weight(part, (struct shape){{outputs, inputs}});
    weights = reallocate(weights, (total + outputs) * row_size);
    scales = reallocate(scales, (total + outputs) * sizeof *scales);
    bias = reallocate(bias, (total + outputs) * sizeof *bias);
    read_weights(tensor, scope.weight_type, weights + total * row_size, scales + total);
    if (strcmp(*names, "k_proj") == 0 || strcmp(*names, "embed_tokens") == 0) {
      memset(bias + total, 0, outputs * sizeof *bias);
    } else {
      read_rows(find_bias(part, outputs), 0, outputs, bias + total);
    }
  }

  struct linear linear = {NULL, NULL};
  if (scope.weight_type == quern_type_i8) {
    struct quern_quantized_fully_connected_options options =
        quern_default_quantized_fully_connected_options();
    options.input_channels = inputs;
    options.output_channels = total;
    options.activation = activation;
    options.format = quern_weight_format_int8;
    check(
        quern_create_quantized_fully_connected(&options, weights, scales, bias, &linear.quantized),
        scope.name);
  } else {
    struct quern_fully_connected_options options = quern_default_fully_connected_options();
    options.input_channels = inputs;
    options.output_channels = total;
    options.activation = activation;
    check(quern_create_typed_fully_connected(&options, scope.weight_type, weights, bias,
                                             &linear.floats),
          scope.name);
  }
  free(weights);
  free(scales);
  free(bias);
  return linear;
}

void run_linear(struct runner* runner, struct linear linear, size_t rows, const float* input,
                const float* residual, float* output) {
  const struct quern_threads* threads = &runner->threads;
  if (linear.floats != NULL) {
    check(quern_run_fully_connected(linear.floats, rows, input, residual, output, threads),
          "linear");
    return;
  }
  size_t size = 0;
  check(quern_get_quantized_fully_connected_workspace_size(linear.quantized, rows, threads->count,
                                                           &size),
        "linear");
  check(quern_run_quantized_fully_connected(linear.quantized, rows, input, residual, output,
                                            get_workspace(runner, size), size, threads),
        "linear");
}

void delete_linear(struct linear linear) {
  quern_delete_fully_connected(linear.floats);
  quern_delete_quantized_fully_connected(linear.quantized);
}

struct norm load_norm(struct scope scope, const char* name, size_t width) {
  scope = enter_scope(scope, name);
  float* weight = read_tensor(find_weight(scope, (struct shape){{width}}));
  float* bias = read_tensor(find_bias(scope, width));
  struct quern_layer_norm_options options = quern_default_layer_norm_options();
  options.channels = width;
  struct norm norm = {NULL, width};
  check(quern_create_layer_norm(&options, weight, bias, &norm.op), scope.name);
  free(weight);
  free(bias);
  return norm;
}

void run_norm(struct runner* runner, struct norm norm, size_t rows, const float* input,
              float* output) {
  check(
      quern_run_layer_norm(norm.op, rows, input, norm.width, output, norm.width, &runner->threads),
      "layer norm");
}

struct quern_conv1d* load_convolution(struct scope scope, const char* name, size_t outputs,
                                      size_t inputs, size_t stride) {
  scope = enter_scope(scope, name);
  float* weights = read_tensor(find_weight(scope, (struct shape){{outputs, inputs, 3}}));
  float* bias = read_tensor(find_bias(scope, outputs));
  struct quern_conv1d_options options = quern_default_conv1d_options();
  options.input_channels = inputs;
  options.output_channels = outputs;
  options.kernel_size = 3;
  options.stride = stride;
  options.padding_before = options.padding_after = 1;
  options.activation = quern_activation_gelu;
  options.residual_last = true;
  struct quern_conv1d* op = NULL;
  check(quern_create_conv1d(&options, weights, bias, &op), scope.name);
  free(weights);
  free(bias);
  return op;
}

void run_convolution(struct runner* runner, const struct quern_conv1d* op, size_t rows,
                     const float* input, const float* residual, float* output) {
  size_t size = 0;
  check(quern_get_conv1d_workspace_size(op, 1, rows, runner->threads.count, &size), "conv1d");
  check(quern_run_conv1d(op, 1, rows, input, residual, output, get_workspace(runner, size), size,
                         &runner->threads),
        "conv1d");
}

void run_attention(struct runner* runner, const struct quern_attention* op, struct heads queries,
                   struct heads keys, struct heads values, size_t width, float* output) {
  const struct quern_attention_strides output_strides = {0, queries.strides.head, width};
  size_t size = 0;
  check(quern_get_attention_workspace_size(op, runner->threads.count, &size), "attention");
  check(
      quern_run_attention(op, 1, queries.rows, keys.rows, queries.data, &queries.strides, keys.data,
                          &keys.strides, values.data, &values.strides, NULL, NULL, output,
                          &output_strides, get_workspace(runner, size), size, &runner->threads),
      "attention");
}
