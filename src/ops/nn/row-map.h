// Runs a layer that turns each row of its input into a row of its output, whatever the others hold.
// For an element-wise layer, a row is one element.
#ifndef QUERN_OPS_NN_ROW_MAP_H
#define QUERN_OPS_NN_ROW_MAP_H

#include "quern/threads.h"

// Work on about this many elements is worth handing to another thread.
#define QUERN_ELEMENTWISE_TASK 65536

struct quern_row_map {
  void (*map)(const void* context, size_t rows, const void* input, void* output);
  const void* context;
  // Of one row, in bytes. If they are equal, the output may be the input.
  size_t input_size, output_size;
  // The bytes between one row's end and the next one's start.
  size_t input_gap, output_gap;
};

// Checks the buffers and the threads too.
enum quern_status quern_run_row_map(const struct quern_row_map* map, size_t rows, const void* input,
                                    void* output, const struct quern_threads* threads);

#endif
