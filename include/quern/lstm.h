/* One step of an LSTM in f32, with its weights packed once. With σ for the sigmoid,
 *
 *   i, f, g, o  = input·input_weightsᵀ + hidden·recurrent_weightsᵀ + bias
 *   next_cell   = σ(f + pf·cell)·cell + σ(i + pi·cell)·tanh(g)
 *   next_hidden = σ(o + po·next_cell)·tanh(next_cell)
 *
 * where pi, pf and po are the peepholes, if there are any. The products have the limits and the
 * bound of quern/fully-connected.h, σ and tanh those of quern/unary.h, and each other step is
 * rounded once. NaN spoils its own row alone, and a row's bits do not depend on the batch. */
#ifndef QUERN_LSTM_H
#define QUERN_LSTM_H

#include <string.h>

#include "quern/threads.h"

QUERN_BEGIN_DECLARATIONS

/* The order of the four gates in the weights and the bias. The peepholes keep it, without g. */
enum quern_gate_order {
  /* PyTorch's and Keras's. */
  quern_gate_order_ifgo = 0,
  /* ONNX's, which calls it iofc. */
  quern_gate_order_iofg = 1
};

struct quern_lstm_cell_options {
  size_t struct_size;
  /* No default. */
  size_t input_channels;
  size_t hidden_channels;
  /* Default ifgo. */
  enum quern_gate_order gate_order;
};

static inline struct quern_lstm_cell_options quern_default_lstm_cell_options(void) {
  struct quern_lstm_cell_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  return options;
}

struct quern_lstm_cell;

/* With H hidden channels, `input_weights` is [4H][input_channels] and `recurrent_weights` [4H][H].
 * `bias` is [4H] or NULL: where a framework keeps two, it is their sum. `peepholes` is [3H] or
 * NULL.
 */
QUERN_API enum quern_status quern_create_lstm_cell(const struct quern_lstm_cell_options* options,
                                                   const float* input_weights,
                                                   const float* recurrent_weights,
                                                   const float* bias, const float* peepholes,
                                                   struct quern_lstm_cell** op);

/* About [batch][4H] floats. */
QUERN_API enum quern_status quern_get_lstm_cell_workspace_size(const struct quern_lstm_cell* op,
                                                               size_t batch, size_t thread_count,
                                                               size_t* workspace_size);

/* `input` is [batch][input_channels], and the four states are [batch][H]. `next_hidden` may be
 * `hidden`, and `next_cell` may be `cell`. A batch of 0 does nothing. */
QUERN_API enum quern_status quern_run_lstm_cell(const struct quern_lstm_cell* op, size_t batch,
                                                const float* input, const float* hidden,
                                                const float* cell, float* next_hidden,
                                                float* next_cell, void* workspace,
                                                size_t workspace_size,
                                                const struct quern_threads* threads);

QUERN_API void quern_delete_lstm_cell(struct quern_lstm_cell* op);

QUERN_END_DECLARATIONS

#endif
