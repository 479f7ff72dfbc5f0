// The machine as the drivers' costs see it. They are in cycles of a core with two vector
// multiply-add pipes. The constants are fitted to Skylake, Zen 4 and Zen 3.
#ifndef QUERN_OPS_NN_CONV2D_COST_H
#define QUERN_OPS_NN_CONV2D_COST_H

#include "src/base/sizes.h"
#include "src/init/dispatch.h"
#include "src/ukernels/matmul/matmul.h"

// Off Intel's servers, a 512-bit vector takes both pipes.
static inline double cost_of_vector(size_t lanes) {
  return lanes > 8 && !quern_get_cpu()->is_intel_server ? 1 : 0.5;
}

static inline double cost_count_vectors(size_t channels, size_t lanes) {
  return (double)size_divide_up(channels, lanes);
}

// Inside a network, the weights come from memory or a shared cache. Later passes find them nearer.
static inline double cost_of_reading(double bytes, double rereads) {
  const struct quern_cpu* cpu = quern_get_cpu();
  const double warm_bytes = bytes > 0.75 * (double)cpu->l2_size ? rereads * bytes : 0;
  if (cpu->is_intel_server) {
    return bytes / 6.5 + warm_bytes / 8;
  }
  // Of the other cores, only those with 512-bit vectors are known to read memory this fast.
  return bytes / (quern_get_f32_matmul_config()->lanes > 8 ? 13 : 5) + warm_bytes / 24;
}

// Prefetching hides most of the shorter behind the longer.
static inline double cost_of_both(double arithmetic, double traffic) {
  return arithmetic > traffic ? arithmetic + 0.2 * traffic : traffic + 0.2 * arithmetic;
}

#endif
