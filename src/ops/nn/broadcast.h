// Runs a layer over two tensors that broadcast, as <quern/binary.h> says. The shapes become the
// fewest axes that say the same, and the layer takes the innermost two.
#ifndef QUERN_OPS_NN_BROADCAST_H
#define QUERN_OPS_NN_BROADCAST_H

#include <stdbool.h>
#include <string.h>

#include "quern/threads.h"
#include "src/base/sizes.h"

// The places of the three tensors in the arrays below.
enum { in_a, in_b, out, tensor_count };

// Some rows, none of them empty.
struct quern_broadcast_block {
  size_t rows, count;
  const void* inputs[2];
  void* output;
  // In elements, along a row and from one to the next, and 0 where an input repeats. No step is
  // above 1, and at most one input's is 0.
  const size_t* steps;
  const size_t* strides;
};

struct quern_broadcast {
  void (*run)(const void* context, const struct quern_broadcast_block* block);
  const void* context;
  size_t element_size, rank;
  const size_t* shapes[2];
  const void* inputs[2];
  void* output;
  size_t strides[tensor_count];
};

// Checks the shapes, the buffers and the threads too.
enum quern_status quern_run_broadcast(const struct quern_broadcast* call,
                                      const struct quern_threads* threads);

// Whether the rows may be taken as one, once what repeats is written out.
static inline bool quern_rows_join(const struct quern_broadcast_block* block) {
  bool join = block->strides[out] == block->count;
  for (int t = in_a; t <= in_b; t++) {
    join &= block->steps[t] == 0 || block->strides[t] == 0 || block->strides[t] == block->count;
  }
  return join;
}

static inline void quern_repeat_row(size_t rows, size_t size, const void* row, void* copies) {
  memcpy(copies, row, size);
  for (size_t done = 1; done < rows; done *= 2) {
    memcpy((char*)copies + done * size, copies, size_min(done, rows - done) * size);
  }
}

#endif
