#ifndef QUERN_BENCH_SUPPORT_GEMM_H
#define QUERN_BENCH_SUPPORT_GEMM_H

#include <cstddef>

namespace quern::bench {

struct GemmShape {
  size_t m, n, k;
};

inline constexpr GemmShape kGemmShapes[] = {{256, 256, 256}, {258, 1000, 256}, {48, 64, 64},
                                            {100, 24, 96},   {4, 258, 256},    {1, 1000, 512}};

}  // namespace quern::bench

#endif
