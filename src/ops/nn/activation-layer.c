#include "quern/activation-layer.h"

#include "quern/unary.h"
#include "src/base/memory.h"
#include "src/ops/common/arguments.h"
#include "src/ops/nn/epilogue.h"
#include "src/ops/nn/strided-rows.h"
#include "src/ukernels/elementwise/f32_vbinary/binary.h"

// The activations of a gate wait in this many floats of stack for their product.
enum { staged_elements = 1024 };

struct quern_activation_layer {
  struct quern_epilogue epilogue;
  // Kernels for this activation alone, which outrun the epilogue's, or NULL.
  quern_f32_vgelu_ukernel_fn plain;
  quern_f32_gated_ukernel_fn gated;
  quern_f32_binary_rows_fn multiply;
  size_t slope_count;
  float slopes[];
};

static void find_own_kernels(struct quern_activation_layer* op) {
  const struct quern_f32_gated_config* gated = quern_get_f32_gated_config();
  switch (op->epilogue.activation) {
    case quern_activation_gelu:
      op->plain = quern_get_f32_vgelu_config()->ukernel;
      op->gated = gated->gelu;
      break;
    case quern_activation_gelu_tanh:
      op->plain = quern_get_f32_vgelu_tanh_config()->ukernel;
      op->gated = gated->gelu_tanh;
      break;
    case quern_activation_silu:
      op->plain = quern_get_f32_vsilu_config()->ukernel;
      op->gated = gated->silu;
      break;
    default:
      break;
  }
}

enum quern_status quern_create_activation_layer(
    const struct quern_activation_layer_options* options, struct quern_activation_layer** op) {
  struct quern_activation_layer_options o = quern_default_activation_layer_options();
  QUERN_RETURN_IF_ERROR(quern_read_options(
      options,
      QUERN_SIZE_THROUGH(struct quern_activation_layer_options, activation_parameter_count), &o,
      sizeof o));
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  const struct quern_epilogue_options wanted = {
      .min = o.output_min,
      .max = o.output_max,
      .activation = o.activation,
      .parameters = o.activation_parameters,
      .parameter_count = o.activation_parameter_count,
  };
  struct quern_epilogue epilogue;
  QUERN_RETURN_IF_ERROR(
      quern_make_epilogue(wanted, size_max(wanted.parameter_count, 1), &epilogue));
  const size_t slope_count = epilogue.slopes != NULL ? wanted.parameter_count : 0;
  struct quern_activation_layer* created =
      quern_allocate(1, sizeof *created + slope_count * sizeof(float));
  if (created == NULL) {
    return quern_status_out_of_memory;
  }
  *created = (struct quern_activation_layer){
      .epilogue = epilogue,
      .multiply = quern_get_f32_vbinary_config()
                      ->rows[quern_binary_operation_multiply][quern_binary_form_arrays],
      .slope_count = slope_count,
  };
  if (epilogue.slopes != NULL) {
    memcpy(created->slopes, epilogue.slopes, slope_count * sizeof(float));
    created->epilogue.slopes = created->slopes;
  }
  if (!quern_clamps(&epilogue)) {
    find_own_kernels(created);
  }
  *op = created;
  return quern_status_success;
}

// The rows start at `channel`.
static void activate(const struct quern_activation_layer* op, size_t channel,
                     struct quern_strided_rows part) {
  struct quern_epilogue epilogue = op->epilogue;
  epilogue.channel = channel;
  const struct quern_sums block = {
      .pixels = part.rows,
      .end = part.count,
      .sums = part.input,
      .sums_step = part.input_stride * sizeof(float),
      .output = part.output,
      .output_step = part.output_stride * sizeof(float),
  };
  epilogue.activate(&epilogue, &block);
}

static void run_plain(const void* context, const struct quern_strided_rows* part) {
  const struct quern_activation_layer* op = context;
  if (op->plain == NULL) {
    activate(op, 0, *part);
    return;
  }
  for (size_t r = 0; r < part->rows; r++) {
    op->plain(part->count, part->input + r * part->input_stride,
              part->output + r * part->output_stride);
  }
}

static void run_staged(const struct quern_activation_layer* op,
                       const struct quern_strided_rows* part) {
  float gates[staged_elements];
  const size_t width = size_min(part->count, staged_elements);
  const size_t height = staged_elements / width;
  for (size_t r = 0; r < part->rows; r += height) {
    for (size_t c = 0; c < part->count; c += width) {
      const size_t rows = size_min(height, part->rows - r);
      const size_t count = size_min(width, part->count - c);
      const float* gate = part->input + r * part->input_stride + c;
      activate(op, c, quern_one_input_rows(rows, count, gate, part->input_stride, gates, count));
      op->multiply(rows, count, gates, count, part->second + r * part->second_stride + c,
                   part->second_stride, part->output + r * part->output_stride + c,
                   part->output_stride);
    }
  }
}

static void run_gated(const void* context, const struct quern_strided_rows* part) {
  const struct quern_activation_layer* op = context;
  if (op->gated == NULL) {
    run_staged(op, part);
    return;
  }
  for (size_t r = 0; r < part->rows; r++) {
    op->gated(part->count, part->input + r * part->input_stride,
              part->second + r * part->second_stride, part->output + r * part->output_stride);
  }
}

static enum quern_status run(const struct quern_activation_layer* op, struct quern_strided_rows all,
                             const struct quern_threads* threads) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  if (op->slope_count != 0 && op->slope_count != all.count) {
    return quern_status_invalid_channels;
  }
  return quern_run_strided_rows(all, op->slope_count == 0, all.has_second ? run_gated : run_plain,
                                op, threads);
}

enum quern_status quern_run_activation_layer(const struct quern_activation_layer* op, size_t rows,
                                             size_t count, const float* input, size_t input_stride,
                                             float* output, size_t output_stride,
                                             const struct quern_threads* threads) {
  return run(op, quern_one_input_rows(rows, count, input, input_stride, output, output_stride),
             threads);
}

enum quern_status quern_run_gated_activation_layer(const struct quern_activation_layer* op,
                                                   size_t rows, size_t count, const float* gate,
                                                   size_t gate_stride, const float* value,
                                                   size_t value_stride, float* output,
                                                   size_t output_stride,
                                                   const struct quern_threads* threads) {
  struct quern_strided_rows all =
      quern_one_input_rows(rows, count, gate, gate_stride, output, output_stride);
  all.has_second = true;
  all.second = value;
  all.second_stride = value_stride;
  return run(op, all, threads);
}

void quern_delete_activation_layer(struct quern_activation_layer* op) { quern_free(op); }
