// A row is one query of one head. The rows that share a head of keys are numbered query by query,
// so that neighbours attend to nearly the same keys, and a task is a run of them.
#include "quern/attention.h"

#include "src/base/memory.h"
#include "src/base/sizes.h"
#include "src/ops/common/buffers.h"
#include "src/ops/common/scratch.h"
#include "src/ukernels/matmul/f32_attention/attention.h"

enum {
  // A task's queries and sums stay in L2 while the keys pass them.
  task_floats = 48 * 1024,
  most_task_rows = 768,
  // Fewer products than this do not repay waking another thread.
  least_shared_products = 1 << 17,
};

struct quern_attention {
  struct quern_attention_options options;
  const struct quern_f32_attention_config* config;
  // Whole panels.
  size_t task_rows;
  size_t scratch_size;
};

// Steps are in bytes.
struct tensor {
  char* data;
  size_t batch_step, head_step, row_step;
};

struct job {
  const struct quern_attention* op;
  size_t query_count, key_count;
  struct tensor queries, keys, values, mask, output;
  quern_attention_ukernel_fn attend;
  // Of one head of keys.
  size_t rows, task_rows, tasks;
};

static enum quern_status check_options(const struct quern_attention_options* o) {
  const size_t dimensions[] = {o->heads, o->depth, o->value_depth};
  for (size_t i = 0; i < QUERN_COUNT_OF(dimensions); i++) {
    if (dimensions[i] == 0 || dimensions[i] > QUERN_MAX_ATTENTION_DIMENSION) {
      return quern_status_invalid_shape;
    }
  }
  if (o->heads % o->key_heads != 0) {
    return quern_status_invalid_groups;
  }
  if (o->key_value_type != quern_type_f32 && o->key_value_type != quern_type_f16) {
    return quern_status_invalid_type;
  }
  if ((unsigned)o->mask > quern_attention_mask_additive) {
    return quern_status_invalid_enum;
  }
  return isinf(o->scale) ? quern_status_invalid_scale : quern_status_success;
}

// A thread's scratch holds a task's rows, and then what the kernel needs.
static size_t rows_size(size_t count) {
  return size_round_up(count * sizeof(struct quern_attention_row), QUERN_CACHE_LINE);
}

enum quern_status quern_create_attention(const struct quern_attention_options* options,
                                         struct quern_attention** op) {
  struct quern_attention_options o = quern_default_attention_options();
  QUERN_RETURN_IF_ERROR(quern_read_options(
      options, QUERN_SIZE_THROUGH(struct quern_attention_options, causal), &o, sizeof o));
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  o.key_heads = o.key_heads != 0 ? o.key_heads : o.heads;
  o.value_depth = o.value_depth != 0 ? o.value_depth : o.depth;
  QUERN_RETURN_IF_ERROR(check_options(&o));
  o.scale = isnan(o.scale) ? (float)(1 / sqrt((double)o.depth)) : o.scale;

  struct quern_attention* created = quern_allocate(1, sizeof *created);
  if (created == NULL) {
    return quern_status_out_of_memory;
  }
  const struct quern_f32_attention_config* config = quern_get_f32_attention_config();
  const size_t cached = size_min(task_floats / (o.depth + o.value_depth), most_task_rows);
  const size_t rows = size_round_up(size_max(cached, config->few_rows), config->panel_rows);
  *created = (struct quern_attention){
      o, config, rows, rows_size(rows) + config->scratch_size(rows, o.depth, o.value_depth)};
  *op = created;
  return quern_status_success;
}

enum quern_status quern_get_attention_workspace_size(const struct quern_attention* op,
                                                     size_t thread_count, size_t* workspace_size) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  return quern_size_workspace(op->scratch_size, thread_count, workspace_size);
}

// `shape` is the batch, the heads, the rows and a row's length.
static struct tensor describe(const void* data, const struct quern_attention_strides* strides,
                              const size_t shape[4], size_t element_size, struct quern_span* span) {
  const size_t head = size_mul(shape[2], shape[3]);
  const struct quern_attention_strides s =
      strides != NULL ? *strides
                      : (struct quern_attention_strides){size_mul(shape[1], head), head, shape[3]};
  const struct tensor tensor = {(char*)data, size_mul(s.batch, element_size),
                                size_mul(s.head, element_size), size_mul(s.row, element_size)};
  const bool is_empty = shape[0] == 0 || shape[1] == 0 || shape[2] == 0;
  *span = quern_input_span(data, is_empty ? 0 : size_mul(shape[3], element_size));
  quern_repeat_span(span, shape[2], tensor.row_step);
  quern_repeat_span(span, shape[1], tensor.head_step);
  quern_repeat_span(span, shape[0], tensor.batch_step);
  return tensor;
}

// A tensor with no elements may be NULL.
static void* row_of(const struct tensor* tensor, size_t item, size_t head, size_t row) {
  if (tensor->data == NULL) {
    return NULL;
  }
  return tensor->data + item * tensor->batch_step + head * tensor->head_step +
         row * tensor->row_step;
}

static enum quern_type mask_type(const struct quern_attention_options* o) {
  return o->mask == quern_attention_mask_boolean ? quern_type_u8 : quern_type_f32;
}

static void run_task(const void* context, size_t task, void* scratch) {
  const struct job* job = context;
  const struct quern_attention_options* o = &job->op->options;
  const size_t group = o->heads / o->key_heads;
  const size_t item = task / job->tasks / o->key_heads;
  const size_t key_head = task / job->tasks % o->key_heads;
  // Later queries may attend to more keys, so they start first.
  const size_t first = (job->tasks - 1 - task % job->tasks) * job->task_rows;
  const size_t count = size_min(job->rows - first, job->task_rows);

  struct quern_attention_row* rows = scratch;
  for (size_t r = 0, query = first / group, member = first % group; r < count; r++) {
    const size_t head = key_head * group + member;
    rows[r] = (struct quern_attention_row){
        .query = row_of(&job->queries, item, head, query),
        .mask = row_of(&job->mask, item, head, query),
        .output = row_of(&job->output, item, head, query),
        .key_count = size_sub(job->key_count, o->causal ? job->query_count - 1 - query : 0),
    };
    if (++member == group) {
      member = 0;
      query++;
    }
  }
  const struct quern_attention_head head = {
      .depth = o->depth,
      .value_depth = o->value_depth,
      .key_value_type = o->key_value_type,
      .mask_type = mask_type(o),
      .scale = o->scale,
      .keys = row_of(&job->keys, item, key_head, 0),
      .values = row_of(&job->values, item, key_head, 0),
      .key_step = job->keys.row_step,
      .value_step = job->values.row_step,
  };
  job->attend(&head, count, rows, (char*)scratch + rows_size(job->op->task_rows));
}

// Each task reads all of its keys, so rows are split only as far as the cache or the threads need.
static void plan_tasks(struct job* job, size_t key_heads, size_t threads) {
  const struct quern_f32_attention_config* config = job->op->config;
  const bool few = job->rows <= config->few_rows;
  const size_t wanted = threads == 1 ? 1 : few ? threads : 4 * threads;
  const size_t shared = size_divide_up(job->rows, size_divide_up(wanted, key_heads));
  const size_t even = size_even_part(job->rows, size_min(shared, job->op->task_rows));
  job->attend = few ? config->attend_in_place : config->attend_in_panels;
  job->task_rows = few ? even : size_round_up(even, config->panel_rows);
  job->tasks = size_divide_up(job->rows, job->task_rows);
}

enum quern_status quern_run_attention(
    const struct quern_attention* op, size_t batch, size_t query_count, size_t key_count,
    const float* queries, const struct quern_attention_strides* query_strides, const void* keys,
    const struct quern_attention_strides* key_strides, const void* values,
    const struct quern_attention_strides* value_strides, const void* mask,
    const struct quern_attention_strides* mask_strides, float* output,
    const struct quern_attention_strides* output_strides, void* workspace, size_t workspace_size,
    const struct quern_threads* threads) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  const struct quern_attention_options* o = &op->options;
  const size_t size = size_of_type(o->key_value_type);
  const bool has_mask = o->mask != quern_attention_mask_none;
  const size_t query_shape[] = {batch, o->heads, query_count, o->depth};
  const size_t key_shape[] = {batch, o->key_heads, key_count, o->depth};
  const size_t value_shape[] = {batch, o->key_heads, key_count, o->value_depth};
  const size_t mask_shape[] = {batch, o->heads, query_count, has_mask ? key_count : 0};
  const size_t output_shape[] = {batch, o->heads, query_count, o->value_depth};
  struct quern_span spans[5];
  struct job job = {.op = op, .query_count = query_count, .key_count = key_count};
  job.queries = describe(queries, query_strides, query_shape, sizeof(float), &spans[0]);
  job.keys = describe(key_count != 0 ? keys : NULL, key_strides, key_shape, size, &spans[1]);
  job.values =
      describe(key_count != 0 ? values : NULL, value_strides, value_shape, size, &spans[2]);
  job.mask = describe(mask_shape[3] != 0 ? mask : NULL, mask_strides, mask_shape,
                      size_of_type(mask_type(o)), &spans[3]);
  job.output = describe(output, output_strides, output_shape, sizeof(float), &spans[4]);
  spans[4].is_written = true;
  // With a stride of 0, the count of keys is not bounded by their span.
  if (!size_fits(spans[4].size, 1) || (batch != 0 && !size_fits(key_count, size))) {
    return quern_status_size_overflow;
  }
  if (spans[4].size != 0 && !quern_span_axes_nest(&spans[4])) {
    return quern_status_invalid_stride;
  }
  struct quern_workers workers;
  QUERN_RETURN_IF_ERROR(quern_check_run(QUERN_COUNT_OF(spans), spans, op->scratch_size, workspace,
                                        workspace_size, threads, &workers));
  if (spans[4].size == 0) {
    return quern_status_success;
  }

  const size_t rows = batch * o->heads * query_count;
  if (size_mul3(rows, key_count, o->depth + o->value_depth) < least_shared_products) {
    workers.count = 1;
  }
  job.rows = o->heads / o->key_heads * query_count;
  plan_tasks(&job, batch * o->key_heads, workers.count);
  quern_run_tasks(&workers, run_task, &job, batch * o->key_heads * job.tasks);
  return quern_status_success;
}

void quern_delete_attention(struct quern_attention* op) { quern_free(op); }
