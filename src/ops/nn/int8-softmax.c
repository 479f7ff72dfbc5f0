#include "quern/int8-softmax.h"

#include "src/base/memory.h"
#include "src/ops/common/arguments.h"
#include "src/ops/nn/quantization.h"
#include "src/ops/nn/row-map.h"
#include "src/ukernels/elementwise/i8_softmax/softmax.h"

struct quern_int8_softmax {
  struct quern_softmax_plan plan;
  const struct quern_i8_softmax_config* kernels;
};

enum quern_status quern_create_int8_softmax(const struct quern_int8_softmax_options* options,
                                            struct quern_int8_softmax** op) {
  struct quern_int8_softmax_options o = quern_default_int8_softmax_options();
  QUERN_RETURN_IF_ERROR(quern_read_options(
      options, QUERN_SIZE_THROUGH(struct quern_int8_softmax_options, output), &o, sizeof o));
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  if (!quern_is_scale(o.input_scale)) {
    return quern_status_invalid_scale;
  }
  QUERN_RETURN_IF_ERROR(quern_check_quantization(o.output));
  struct quern_int8_softmax* created = quern_allocate(1, sizeof *created);
  if (created == NULL) {
    return quern_status_out_of_memory;
  }
  quern_plan_softmax(o.input_scale, o.output, &created->plan);
  created->kernels = quern_get_i8_softmax_config();
  *op = created;
  return quern_status_success;
}

struct job {
  const struct quern_int8_softmax* op;
  size_t count, input_stride, output_stride;
};

static void run_rows(const void* context, size_t rows, const void* input, void* output) {
  const struct job* job = context;
  for (size_t row = 0; row < rows; row++) {
    job->op->kernels->ukernel(job->count, (const int8_t*)input + row * job->input_stride,
                              (int8_t*)output + row * job->output_stride, &job->op->plan);
  }
}

enum quern_status quern_run_int8_softmax(const struct quern_int8_softmax* op, size_t rows,
                                         size_t count, const int8_t* input, size_t input_stride,
                                         int8_t* output, size_t output_stride,
                                         const struct quern_threads* threads) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  if (count > QUERN_MAX_INT8_SOFTMAX_COUNT) {
    return quern_status_size_overflow;
  }
  if (input_stride < count || output_stride < count) {
    return quern_status_invalid_stride;
  }
  const struct job job = {op, count, input_stride, output_stride};
  const struct quern_row_map map = {
      run_rows, &job, count, count, input_stride - count, output_stride - count};
  return quern_run_row_map(&map, rows, input, output, threads);
}

void quern_delete_int8_softmax(struct quern_int8_softmax* op) { quern_free(op); }
