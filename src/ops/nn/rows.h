// The run call of a fully connected layer, in any number format.
#ifndef QUERN_OPS_NN_ROWS_H
#define QUERN_OPS_NN_ROWS_H

#include "quern/conv2d.h"
#include "src/ops/common/buffers.h"
#include "src/ops/nn/matmul.h"

// `residual` may be NULL.
static inline enum quern_status quern_check_and_run_rows(const struct quern_weights* weights,
                                                         struct quern_epilogue epilogue,
                                                         size_t batch, const void* input,
                                                         const void* residual, void* output,
                                                         void* workspace, size_t workspace_size,
                                                         const struct quern_threads* threads) {
  if (batch > QUERN_MAX_NN_DIMENSION) {
    return quern_status_size_overflow;
  }
  epilogue.addend = residual;
  const struct quern_matmul matmul = quern_dense_matmul(weights, batch, input, output, epilogue);
  const struct quern_span spans[] = {
      quern_input_span(input, size_mul(batch, matmul.input_step)),
      quern_residual_span(residual, size_mul(batch, matmul.output_step)),
      quern_output_span(output, size_mul(batch, matmul.output_step)),
  };
  struct quern_workers workers;
  QUERN_RETURN_IF_ERROR(quern_check_run(QUERN_COUNT_OF(spans), spans,
                                        quern_packed_scratch_size(weights, batch), workspace,
                                        workspace_size, threads, &workers));
  if (batch != 0) {
    quern_run_matmul(&matmul, &workers);
  }
  return quern_status_success;
}

#endif
