// Two fully connected layers leave the gates in the workspace, and element-wise kernels go on from
// there, a row at a time.
#include "quern/lstm.h"

#include "quern/conv2d.h"
#include "quern/fully-connected.h"
#include "quern/unary.h"
#include "src/base/memory.h"
#include "src/ops/common/arguments.h"
#include "src/ops/common/buffers.h"
#include "src/ukernels/elementwise/f32_vbinary/binary.h"

// Each of this many states takes five exponentials, which are worth handing to another thread.
enum { task_states = 2048 };

// Where each gate starts in a row, or its peephole among theirs.
struct places {
  size_t i, f, g, o;
};

struct quern_lstm_cell {
  struct quern_fully_connected *from_input, *from_hidden;
  const struct quern_f32_vbinary_config* binary;
  quern_f32_vsigmoid_ukernel_fn sigmoid;
  quern_f32_vtanh_ukernel_fn tanh;
  size_t inputs, hidden;
  struct places gates, peephole_places;
  bool has_peepholes;
  float peepholes[];
};

static enum quern_status create_layer(size_t inputs, size_t hidden, const float* weights,
                                      const float* bias, struct quern_fully_connected** layer) {
  struct quern_fully_connected_options options = quern_default_fully_connected_options();
  options.input_channels = inputs;
  options.output_channels = 4 * hidden;
  return quern_create_fully_connected(&options, weights, bias, layer);
}

enum quern_status quern_create_lstm_cell(const struct quern_lstm_cell_options* options,
                                         const float* input_weights, const float* recurrent_weights,
                                         const float* bias, const float* peepholes,
                                         struct quern_lstm_cell** op) {
  struct quern_lstm_cell_options o = quern_default_lstm_cell_options();
  QUERN_RETURN_IF_ERROR(quern_read_options(
      options, QUERN_SIZE_THROUGH(struct quern_lstm_cell_options, gate_order), &o, sizeof o));
  const size_t h = o.hidden_channels;
  if (o.input_channels == 0 || h == 0) {
    return quern_status_invalid_channels;
  }
  if (op == NULL || input_weights == NULL || recurrent_weights == NULL) {
    return quern_status_null_pointer;
  }
  if (h > QUERN_MAX_NN_DIMENSION / 4 ||
      !size_fits(size_mul(4 * h, size_max(h, o.input_channels)), sizeof(float))) {
    return quern_status_size_overflow;
  }
  if ((unsigned)o.gate_order > quern_gate_order_iofg) {
    return quern_status_invalid_enum;
  }
  const size_t peephole_size = peepholes != NULL ? 3 * h * sizeof(float) : 0;
  struct quern_lstm_cell* created = quern_allocate(1, sizeof *created + peephole_size);
  if (created == NULL) {
    return quern_status_out_of_memory;
  }
  const struct places ifgo = {.i = 0, .f = h, .g = 2 * h, .o = 3 * h};
  const struct places ifo = {.i = 0, .f = h, .o = 2 * h};
  const struct places iofg = {.i = 0, .o = h, .f = 2 * h, .g = 3 * h};
  *created = (struct quern_lstm_cell){
      .binary = quern_get_f32_vbinary_config(),
      .sigmoid = quern_get_f32_vsigmoid_config()->ukernel,
      .tanh = quern_get_f32_vtanh_config()->ukernel,
      .inputs = o.input_channels,
      .hidden = h,
      .gates = o.gate_order == quern_gate_order_ifgo ? ifgo : iofg,
      .peephole_places = o.gate_order == quern_gate_order_ifgo ? ifo : iofg,
      .has_peepholes = peepholes != NULL,
  };
  if (peepholes != NULL) {
    memcpy(created->peepholes, peepholes, peephole_size);
  }
  enum quern_status status =
      create_layer(o.input_channels, h, input_weights, bias, &created->from_input);
  if (status == quern_status_success) {
    status = create_layer(h, h, recurrent_weights, NULL, &created->from_hidden);
  }
  if (status != quern_status_success) {
    quern_delete_lstm_cell(created);
    return status;
  }
  *op = created;
  return quern_status_success;
}

void quern_delete_lstm_cell(struct quern_lstm_cell* op) {
  if (op != NULL) {
    quern_delete_fully_connected(op->from_input);
    quern_delete_fully_connected(op->from_hidden);
    quern_free(op);
  }
}

// The threads' slices adjoin, and between them hold the gates of the whole batch.
static size_t scratch_size(const struct quern_lstm_cell* op, size_t batch, size_t thread_count) {
  if (batch > QUERN_MAX_NN_DIMENSION) {
    return SIZE_MAX;
  }
  return size_divide_up(size_mul3(batch, 4 * op->hidden, sizeof(float)), size_max(thread_count, 1));
}

enum quern_status quern_get_lstm_cell_workspace_size(const struct quern_lstm_cell* op, size_t batch,
                                                     size_t thread_count, size_t* workspace_size) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  return quern_size_workspace(scratch_size(op, batch, thread_count), thread_count, workspace_size);
}

struct job {
  const struct quern_lstm_cell* op;
  size_t batch, task_rows;
  float* gates;
  const float* cell;
  float *next_hidden, *next_cell;
};

// gate = σ(gate + peephole·cell). It overwrites `spare`.
static void open_gate(const struct quern_lstm_cell* op, size_t peephole, const float* cell,
                      float* spare, float* gate) {
  if (op->has_peepholes) {
    op->binary->multiply(op->hidden, op->peepholes + peephole, cell, spare);
    op->binary->add(op->hidden, gate, spare, gate);
  }
  op->sigmoid(op->hidden, gate, gate);
}

static void run_task(const void* context, size_t task, void* scratch) {
  (void)scratch;
  const struct job* job = context;
  const struct quern_lstm_cell* op = job->op;
  const size_t h = op->hidden;
  const size_t end = size_min((task + 1) * job->task_rows, job->batch);
  for (size_t row = task * job->task_rows; row < end; row++) {
    float* gates = job->gates + 4 * h * row;
    float* i = gates + op->gates.i;
    float* f = gates + op->gates.f;
    float* g = gates + op->gates.g;
    float* o = gates + op->gates.o;
    const float* cell = job->cell + h * row;
    float* next_cell = job->next_cell + h * row;
    float* next_hidden = job->next_hidden + h * row;
    open_gate(op, op->peephole_places.i, cell, next_hidden, i);
    open_gate(op, op->peephole_places.f, cell, next_hidden, f);
    op->tanh(h, g, g);
    op->binary->multiply(h, i, g, i);
    op->binary->multiply(h, f, cell, f);
    op->binary->add(h, f, i, next_cell);
    open_gate(op, op->peephole_places.o, next_cell, next_hidden, o);
    op->tanh(h, next_cell, g);
    op->binary->multiply(h, o, g, next_hidden);
  }
}

enum quern_status quern_run_lstm_cell(const struct quern_lstm_cell* op, size_t batch,
                                      const float* input, const float* hidden, const float* cell,
                                      float* next_hidden, float* next_cell, void* workspace,
                                      size_t workspace_size, const struct quern_threads* threads) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  const size_t state_size = size_mul3(batch, op->hidden, sizeof(float));
  struct quern_span spans[] = {
      quern_input_span(input, size_mul3(batch, op->inputs, sizeof(float))),
      quern_input_span(hidden, state_size),
      quern_input_span(cell, state_size),
      quern_output_span(next_hidden, state_size),
      quern_output_span(next_cell, state_size),
  };
  spans[1].may_be_output = hidden == next_hidden;
  spans[2].may_be_output = cell == next_cell;
  struct quern_workers workers;
  QUERN_RETURN_IF_ERROR(quern_check_run(QUERN_COUNT_OF(spans), spans,
                                        scratch_size(op, batch, quern_count_threads(threads)),
                                        workspace, workspace_size, threads, &workers));
  if (batch == 0) {
    return quern_status_success;
  }
  float* gates = (float*)workers.scratch;
  QUERN_RETURN_IF_ERROR(
      quern_run_fully_connected(op->from_input, batch, input, NULL, gates, threads));
  QUERN_RETURN_IF_ERROR(
      quern_run_fully_connected(op->from_hidden, batch, hidden, gates, gates, threads));
  const struct job job = {
      op, batch, size_divide_up(task_states, op->hidden), gates, cell, next_hidden, next_cell};
  quern_run_tasks(&workers, run_task, &job, size_divide_up(batch, job.task_rows));
  return quern_status_success;
}
