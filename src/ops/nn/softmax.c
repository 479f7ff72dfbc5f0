#include "quern/softmax.h"

#include "src/base/memory.h"
#include "src/ops/common/arguments.h"
#include "src/ops/nn/strided-rows.h"

struct quern_softmax {
  quern_f32_softmax_ukernel_fn ukernel;
};

enum quern_status quern_create_softmax(const struct quern_softmax_options* options,
                                       struct quern_softmax** op) {
  struct quern_softmax_options o = quern_default_softmax_options();
  QUERN_RETURN_IF_ERROR(quern_read_options(
      options, QUERN_SIZE_THROUGH(struct quern_softmax_options, struct_size), &o, sizeof o));
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  struct quern_softmax* created = quern_allocate(1, sizeof *created);
  if (created == NULL) {
    return quern_status_out_of_memory;
  }
  created->ukernel = quern_get_f32_softmax_config()->ukernel;
  *op = created;
  return quern_status_success;
}

static void run_part(const void* context, const struct quern_strided_rows* part) {
  const struct quern_softmax* op = context;
  op->ukernel(part->rows, part->count, part->input, part->input_stride, part->output,
              part->output_stride);
}

enum quern_status quern_run_softmax(const struct quern_softmax* op, size_t rows, size_t count,
                                    const float* input, size_t input_stride, float* output,
                                    size_t output_stride, const struct quern_threads* threads) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  return quern_run_strided_rows(
      quern_one_input_rows(rows, count, input, input_stride, output, output_stride), false,
      run_part, op, threads);
}

void quern_delete_softmax(struct quern_softmax* op) { quern_free(op); }
