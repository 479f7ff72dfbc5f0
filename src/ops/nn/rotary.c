#include "quern/rotary.h"

#include <float.h>
#include <math.h>

#include "src/base/memory.h"
#include "src/ops/common/arguments.h"
#include "src/ops/nn/row-map.h"
#include "src/ops/nn/strided-rows.h"

struct quern_rotary {
  quern_f32_rotary_ukernel_fn ukernel;
  size_t depth, pairs;
};

enum quern_status quern_create_rotary(const struct quern_rotary_options* options,
                                      struct quern_rotary** op) {
  struct quern_rotary_options o = quern_default_rotary_options();
  QUERN_RETURN_IF_ERROR(quern_read_options(
      options, QUERN_SIZE_THROUGH(struct quern_rotary_options, pairing), &o, sizeof o));
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  const size_t rotated = o.rotated_depth != 0 ? o.rotated_depth : o.depth;
  if (rotated == 0 || rotated % 2 != 0 || rotated > o.depth) {
    return quern_status_invalid_shape;
  }
  if (!size_fits(o.depth, sizeof(float))) {
    return quern_status_size_overflow;
  }
  if ((unsigned)o.pairing > quern_rotary_pairing_interleaved) {
    return quern_status_invalid_enum;
  }
  struct quern_rotary* created = quern_allocate(1, sizeof *created);
  if (created == NULL) {
    return quern_status_out_of_memory;
  }
  const struct quern_f32_rotary_config* kernels = quern_get_f32_rotary_config();
  *created = (struct quern_rotary){
      o.pairing == quern_rotary_pairing_halves ? kernels->halves : kernels->interleaved, o.depth,
      rotated / 2};
  *op = created;
  return quern_status_success;
}

struct strides {
  size_t token, head;
};

struct job {
  const struct quern_rotary* op;
  size_t tokens, heads, task_tokens;
  const float *input, *cosines, *sines;
  float* output;
  struct strides from, to;
};

static void run_task(const void* context, size_t task, void* scratch) {
  (void)scratch;
  const struct job* job = context;
  const size_t pairs = job->op->pairs;
  const size_t kept = job->input != job->output ? job->op->depth - 2 * pairs : 0;
  const size_t end = size_min((task + 1) * job->task_tokens, job->tokens);
  for (size_t t = task * job->task_tokens; t < end; t++) {
    const float* x = job->input + t * job->from.token;
    float* y = job->output + t * job->to.token;
    job->op->ukernel(job->heads, pairs, x, job->from.head, job->cosines + t * pairs,
                     job->sines + t * pairs, y, job->to.head);
    for (size_t h = 0; kept != 0 && h < job->heads; h++) {
      memcpy(y + h * job->to.head + 2 * pairs, x + h * job->from.head + 2 * pairs,
             kept * sizeof(float));
    }
  }
}

static void shape_span(const struct job* job, struct strides strides, struct quern_span* span) {
  span->size = job->op->depth * sizeof(float);
  quern_repeat_span(span, job->heads, size_mul(strides.head, sizeof(float)));
  quern_repeat_span(span, job->tokens, size_mul(strides.token, sizeof(float)));
}

enum quern_status quern_run_rotary(const struct quern_rotary* op, size_t tokens, size_t heads,
                                   const float* input, size_t input_token_stride,
                                   size_t input_head_stride, const float* cosines,
                                   const float* sines, float* output, size_t output_token_stride,
                                   size_t output_head_stride, const struct quern_threads* threads) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  struct job job = {
      .op = op,
      .tokens = tokens,
      .heads = heads,
      .input = input,
      .cosines = cosines,
      .sines = sines,
      .output = output,
      .from = {tokens > 1 ? input_token_stride : 0, heads > 1 ? input_head_stride : 0},
      .to = {tokens > 1 ? output_token_stride : 0, heads > 1 ? output_head_stride : 0},
  };
  const size_t table_size = size_mul3(tokens, op->pairs, sizeof(float));
  struct quern_span spans[] = {quern_input_span(input, 0), quern_output_span(output, 0),
                               quern_input_span(cosines, table_size),
                               quern_input_span(sines, table_size)};
  shape_span(&job, job.from, &spans[0]);
  shape_span(&job, job.to, &spans[1]);
  spans[0].may_be_output = job.from.token == job.to.token && job.from.head == job.to.head;
  const bool is_empty = tokens == 0 || heads == 0;
  if (!is_empty && size_fits(spans[1].size, 1) && !quern_span_axes_nest(&spans[1])) {
    return quern_status_invalid_stride;
  }
  struct quern_workers workers;
  QUERN_RETURN_IF_ERROR(quern_check_plain_run(QUERN_COUNT_OF(spans), spans, threads, &workers));
  if (!is_empty) {
    job.task_tokens = size_divide_up(QUERN_ELEMENTWISE_TASK, heads * op->depth);
    quern_run_tasks(&workers, run_task, &job, size_divide_up(tokens, job.task_tokens));
  }
  return quern_status_success;
}

void quern_delete_rotary(struct quern_rotary* op) { quern_free(op); }

enum quern_status quern_fill_rotary_tables(size_t tokens, size_t rotated_depth,
                                           size_t first_position, double base, float* cosines,
                                           float* sines) {
  if (rotated_depth == 0 || rotated_depth % 2 != 0) {
    return quern_status_invalid_shape;
  }
  if (!(base >= 1 && base <= DBL_MAX)) {
    return quern_status_invalid_parameter;
  }
  const size_t pairs = rotated_depth / 2;
  const size_t size = size_mul3(tokens, pairs, sizeof(float));
  const struct quern_span spans[] = {quern_output_span(cosines, size),
                                     quern_output_span(sines, size)};
  QUERN_RETURN_IF_ERROR(quern_check_spans(QUERN_COUNT_OF(spans), spans));
  for (size_t i = 0; tokens != 0 && i < pairs; i++) {
    const double frequency = pow(base, -(double)i / (double)pairs);
    for (size_t t = 0; t < tokens; t++) {
      const double angle = ((double)first_position + (double)t) * frequency;
      cosines[t * pairs + i] = (float)cos(angle);
      sines[t * pairs + i] = (float)sin(angle);
    }
  }
  return quern_status_success;
}
