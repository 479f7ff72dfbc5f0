#include "src/ops/nn/prepared-input.h"

#include "src/init/dispatch.h"
#include "src/ops/nn/gather.h"

enum { l1_share = 24 << 10, most_prepared_size = 768 << 10, gathered_size = 8 << 10 };

// Gathered windows are prepared with their slack, which makes them one run.
static size_t row_depth(const struct quern_weights* weights) {
  return weights->gathered_taps != 0 ? quern_gathered_step(weights->depth) : weights->depth;
}

static size_t gathered_rows(const struct quern_weights* weights) {
  return size_max(gathered_size / row_depth(weights), 1);
}

// Every panel passes over the block and its outputs. Shallow rows should stay in L1 for that.
// Weights that outgrow L2 are read again for each block, which calls for larger blocks.
size_t quern_most_prepared_rows(const struct quern_weights* weights) {
  const struct quern_matmul_config* config = weights->config;
  const size_t l2_size = quern_get_cpu()->l2_size;
  const size_t row_size = config->prepared_size(row_depth(weights));
  size_t rows = size_max(l1_share / (row_size + weights->channels * config->output_size), 60);
  if (weights->group_size > l2_size / 2) {
    rows = size_max(rows, l2_size / 2 / row_size);
  }
  rows = size_min(rows, size_max(most_prepared_size / row_size, 1));
  return rows > config->pixels ? rows - rows % config->pixels : rows;
}

size_t quern_packed_scratch_size(const struct quern_weights* weights, size_t rows) {
  if (weights->config->prepare == NULL || rows == 0) {
    return 0;
  }
  const size_t depth = row_depth(weights);
  return size_min(rows, quern_most_prepared_rows(weights)) * weights->config->prepared_size(depth) +
         (weights->gathered_taps != 0 ? gathered_rows(weights) * depth : 0);
}

size_t quern_prepare_input(const struct quern_matmul* matmul, struct quern_range rows, size_t group,
                           char* scratch) {
  const struct quern_weights* weights = matmul->packed;
  const struct quern_matmul_config* config = weights->config;
  const size_t depth = row_depth(weights), step = config->prepared_size(depth);
  if (weights->gathered_taps == 0) {
    const char* input = (const char*)matmul->input + rows.first * matmul->input_step +
                        group * depth * config->input_size;
    config->prepare(range_count(rows), depth, input, matmul->input_step, scratch);
    return step;
  }
  const size_t size = weights->depth / weights->gathered_taps;
  const struct quern_gather gather = {matmul->geometry, matmul->input, group * size, size,
                                      matmul->padding};
  char* gathered = scratch + range_count(rows) * step;
  const size_t strip = gathered_rows(weights);
  for (size_t row = rows.first; row < rows.end; row += strip) {
    const struct quern_range some = {row, size_min(row + strip, rows.end)};
    quern_gather_windows(&gather, some, gathered);
    config->prepare(range_count(some), depth, gathered, depth, scratch + (row - rows.first) * step);
  }
  return step;
}
