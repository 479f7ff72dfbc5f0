// A convolution on two threads, beside the same on one.
#include "bench/support/compare.h"
#include "bench/support/conv2d.h"
#include "quern/pthreadpool.h"

namespace quern::bench {
namespace {

void CompareThreads(const ConvShape& shape) {
  Convolution convolution(shape, quern_conv2d_algorithm_auto, 2);
  pthreadpool_t pool = pthreadpool_create(2);
  const quern_threads threads = quern_pthreadpool_threads(pool);
  const auto times = TimeInTurns({[&] { convolution.Run(&threads); }, [&] { convolution.Run(); }});
  pthreadpool_destroy(pool);
  Report(shape.Name() + ", two threads", "Quern, one thread", times[0], times[1], 1.7);
}

}  // namespace
}  // namespace quern::bench

int main() {
  quern::bench::CompareThreads(quern::bench::kTenShapes[1]);
  quern::bench::CompareThreads(quern::bench::kTenShapes[2]);
}
