#ifndef QUERN_BENCH_SUPPORT_UNARY_H
#define QUERN_BENCH_SUPPORT_UNARY_H

#include "bench/support/elementwise.h"

namespace quern::bench {

template <typename Config>
void RegisterUnary(const Config& config) {
  RegisterElementwise<float, float>(config, 10);
}

}  // namespace quern::bench

#endif
