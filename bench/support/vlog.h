#ifndef QUERN_BENCH_SUPPORT_VLOG_H
#define QUERN_BENCH_SUPPORT_VLOG_H

#include "bench/support/elementwise.h"

namespace quern::bench {

template <typename Config>
void RegisterVlog(const Config& config) {
  RegisterElementwise<uint32_t, uint16_t>(config, UINT32_MAX, /*input_lshift=*/0,
                                          /*output_scale=*/64);
}

}  // namespace quern::bench

#endif
