// For the formats whose kernels read a prepared input: widened, shifted or quantised. A task of the
// matrix driver prepares its block of rows in its scratch.
#ifndef QUERN_OPS_NN_PREPARED_INPUT_H
#define QUERN_OPS_NN_PREPARED_INPUT_H

#include "src/ops/nn/matmul.h"

size_t quern_most_prepared_rows(const struct quern_weights* weights);

// Gives the step from one prepared row to the next.
size_t quern_prepare_input(const struct quern_matmul* matmul, struct quern_range rows, size_t group,
                           char* scratch);

#endif
