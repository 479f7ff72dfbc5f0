// Quern's operators as the layers of a transformer: each is loaded by its name, and run in one
// call.
#ifndef QUERN_EXAMPLES_WHISPER_LAYERS_H
#define QUERN_EXAMPLES_WHISPER_LAYERS_H

#include "examples/whisper/tensors.h"

// What all runs share. The workspace grows to the most that any has asked for.
struct runner {
  struct quern_threads threads;
  void* workspace;
  size_t workspace_size;
};

void* get_workspace(struct runner* runner, size_t size);

// Tensors whose names start alike, and the type that fully connected layers keep their weights in:
// f32, f16 or i8.
struct scope {
  const struct tensor_file* file;
  enum quern_type weight_type;
  char name[96];
};

struct scope enter_scope(struct scope outer, const char* name);

// One of the two.
struct linear {
  struct quern_fully_connected* floats;
  struct quern_quantized_fully_connected* quantized;
};

// `names` ends with NULL. Several make one layer, with `outputs` for each, side by side.
struct linear load_linear(struct scope scope, const char* const* names, size_t outputs,
                          size_t inputs, enum quern_activation activation);
void run_linear(struct runner* runner, struct linear linear, size_t rows, const float* input,
                const float* residual, float* output);
void delete_linear(struct linear linear);

struct norm {
  struct quern_layer_norm* op;
  size_t width;
};

struct norm load_norm(struct scope scope, const char* name, size_t width);
void run_norm(struct runner* runner, struct norm norm, size_t rows, const float* input,
              float* output);

// Three taps along the rows, then GELU, and then the residual.
struct quern_conv1d* load_convolution(struct scope scope, const char* name, size_t outputs,
                                      size_t inputs, size_t stride);
void run_convolution(struct runner* runner, const struct quern_conv1d* op, size_t rows,
                     const float* input, const float* residual, float* output);

// The queries, the keys or the values of an attention.
struct heads {
  const void* data;
  size_t rows;
  struct quern_attention_strides strides;
};

// The output has the heads side by side, in rows of `width`.
void run_attention(struct runner* runner, const struct quern_attention* op, struct heads queries,
                   struct heads keys, struct heads values, size_t width, float* output);

#endif
