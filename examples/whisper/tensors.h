// The tensors of model.safetensors, read a few rows at a time, so that the file is never in memory.
#ifndef QUERN_EXAMPLES_WHISPER_TENSORS_H
#define QUERN_EXAMPLES_WHISPER_TENSORS_H

#include <jansson.h>
#include <quern.h>
#include <stdio.h>

struct tensor_file {
  char* path;
  FILE* stream;
  json_t* header;
  size_t data_start;
};

struct tensor {
  const struct tensor_file* file;
  enum quern_type type;
  size_t start;
  size_t rows;
  size_t columns;
};

// Those sizes that a tensor does not have are 0.
struct shape {
  size_t sizes[3];
};

struct tensor_file open_tensors(const char* folder);
void close_tensors(struct tensor_file file);

// A tensor is named "model.<scope>.<name>".
bool has_tensor(const struct tensor_file* file, const char* scope, const char* name);
struct tensor find_tensor(const struct tensor_file* file, const char* scope, const char* name,
                          struct shape shape);

// These widen f16 and bf16. Release what read_tensor gives with free().
void read_rows(struct tensor tensor, size_t first_row, size_t rows, float* values);
float* read_tensor(struct tensor tensor);

// Of f32, f16, bf16 or i8.
static inline size_t size_of(enum quern_type type) {
  return type == quern_type_f32 ? 4 : type == quern_type_i8 ? 1 : 2;
}

// Between any two of f32, f16 and bf16.
void convert_values(size_t count, enum quern_type from, const void* input, enum quern_type to,
                    void* output);

#endif
