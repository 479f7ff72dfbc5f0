#include "quern/int8-binary.h"

#include "src/base/memory.h"
#include "src/ops/common/buffers.h"
#include "src/ops/nn/quantization.h"
#include "src/ops/nn/row-map.h"
#include "src/ukernels/elementwise/i8_vbinary/binary.h"

// A short `b` is repeated to about this length, so that the kernel has whole vectors to work on.
enum { repeated_size = 4096 };

struct quern_int8_binary {
  struct quern_binary_plan plan;
  const struct quern_i8_vbinary_config* kernels;
};

static enum quern_status check_options(const struct quern_int8_binary_options* o) {
  if ((unsigned)o->operation > quern_binary_operation_multiply) {
    return quern_status_invalid_enum;
  }
  QUERN_RETURN_IF_ERROR(quern_check_int8_rounding(o->rounding));
  QUERN_RETURN_IF_ERROR(quern_check_int8_clamp(o->output_min, o->output_max));
  if (o->operation == quern_binary_operation_add) {
    QUERN_RETURN_IF_ERROR(quern_check_rescale(o->a, o->output));
    return quern_check_rescale(o->b, o->output);
  }
  QUERN_RETURN_IF_ERROR(quern_check_quantization(o->a));
  QUERN_RETURN_IF_ERROR(quern_check_quantization(o->b));
  QUERN_RETURN_IF_ERROR(quern_check_quantization(o->output));
  const bool overflows = o->a.scale * o->b.scale / o->output.scale > FLT_MAX;
  return overflows && o->rounding == quern_int8_rounding_float ? quern_status_invalid_scale
                                                               : quern_status_success;
}

enum quern_status quern_create_int8_binary(const struct quern_int8_binary_options* options,
                                           struct quern_int8_binary** op) {
  struct quern_int8_binary_options o = quern_default_int8_binary_options();
  QUERN_RETURN_IF_ERROR(quern_read_options(
      options, QUERN_SIZE_THROUGH(struct quern_int8_binary_options, rounding), &o, sizeof o));
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  QUERN_RETURN_IF_ERROR(check_options(&o));
  struct quern_int8_binary* created = quern_allocate(1, sizeof *created);
  if (created == NULL) {
    return quern_status_out_of_memory;
  }
  *created = (struct quern_int8_binary){quern_plan_binary(&o), quern_get_i8_vbinary_config()};
  *op = created;
  return quern_status_success;
}

struct job {
  const struct quern_int8_binary* op;
  // The elements of `a` in all and in one of the batch, and those of `b` in one of the batch.
  size_t total, item_size, count;
  const int8_t* a;
  const int8_t* b;
  int8_t* output;
};

// From `first` to `end`, which lie in one of the batch.
static void run_item(const struct job* job, size_t first, size_t end) {
  const int8_t* b = job->b + first / job->item_size * job->count;
  size_t period = job->count;
  size_t phase = first % period;
  _Alignas(QUERN_CACHE_LINE) int8_t repeated[repeated_size];
  if (period <= repeated_size / 2) {
    memcpy(repeated, b, period);
    b = repeated;
    for (; period <= repeated_size / 2 && period < phase + end - first; period *= 2) {
      memcpy(repeated + period, repeated, period);
    }
  }
  const struct quern_binary_plan* plan = &job->op->plan;
  for (size_t run; first < end; first += run, phase = 0) {
    run = size_min(period - phase, end - first);
    job->op->kernels->ukernels[plan->method](run, job->a + first, b + phase, job->output + first,
                                             plan);
  }
}

static void run_task(const void* context, size_t task, void* scratch) {
  (void)scratch;
  const struct job* job = context;
  const size_t last = size_min((task + 1) * QUERN_ELEMENTWISE_TASK, job->total);
  for (size_t first = task * QUERN_ELEMENTWISE_TASK, end; first < last; first = end) {
    end = size_min(last, (first / job->item_size + 1) * job->item_size);
    run_item(job, first, end);
  }
}

enum quern_status quern_run_int8_binary(const struct quern_int8_binary* op, size_t batch,
                                        size_t repeats, size_t count, const int8_t* a,
                                        const int8_t* b, int8_t* output,
                                        const struct quern_threads* threads) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  const size_t total = size_mul3(batch, repeats, count);
  const struct quern_span spans[] = {
      quern_in_place_span(a, total),
      quern_in_place_span(b, size_mul(batch, count)),
      quern_output_span(output, total),
  };
  struct quern_workers workers;
  QUERN_RETURN_IF_ERROR(
      quern_check_run(QUERN_COUNT_OF(spans), spans, 0, NULL, 0, threads, &workers));
  // With nothing repeated, the whole batch is one run.
  const size_t period = repeats == 1 ? total : count;
  const struct job job = {op, total, repeats * period, period, a, b, output};
  quern_run_tasks(&workers, run_task, &job, size_divide_up(total, QUERN_ELEMENTWISE_TASK));
  return quern_status_success;
}

void quern_delete_int8_binary(struct quern_int8_binary* op) { quern_free(op); }
