// Whether a pointwise layer gains by skipping the zeros that a ReLU left in its input.
#ifndef QUERN_OPS_NN_CONV2D_SPARSE_INPUT_H
#define QUERN_OPS_NN_CONV2D_SPARSE_INPUT_H

#include "src/ops/nn/matmul.h"
#include "src/ukernels/matmul/f32_sparse_matmul/sparse-matmul.h"

// The kernels for f32_matmul's packed weights, or NULL if those never gain.
const struct quern_f32_sparse_matmul_config* quern_find_sparse_kernels(
    const struct quern_weights* weights);

// Judges by a few samples of the input.
bool quern_is_sparse_enough(const struct quern_f32_sparse_matmul_config* kernels,
                            const struct quern_matmul* matmul);

#endif
