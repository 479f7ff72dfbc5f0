#include "bench/support/conv2d.h"

#include "bench/support/variants.h"

namespace quern::bench {
namespace {

void RegisterShape(const ConvShape& shape, quern_conv2d_algorithm algorithm) {
  RegisterOnEveryIsa(shape.Name() + "/" + kAlgorithmNames[algorithm], [=](benchmark::State& state) {
    Convolution convolution(shape, algorithm);
    for ([[maybe_unused]] auto _ : state) {
      convolution.Run();
    }
    const size_t pixels = convolution.output.size() / shape.outputs;
    SetRate(state, "direct_FLOP", static_cast<double>(2 * pixels * shape.WeightCount()));
    state.counters["workspace"] = static_cast<double>(convolution.workspace.size());
  });
}

void Register() {
  for (const ConvShape& shape : kTenShapes) {
    for (int algorithm = 0; algorithm <= quern_conv2d_algorithm_winograd63; algorithm++) {
      RegisterShape(shape, static_cast<quern_conv2d_algorithm>(algorithm));
    }
  }
  for (const ConvShape& shape : kResNetShapes) {
    RegisterShape(shape, quern_conv2d_algorithm_auto);
  }
  for (const ConvShape& shape : kMobileNetShapes) {
    RegisterShape(shape, quern_conv2d_algorithm_auto);
  }
}

QUERN_BENCHMARK_OPERATOR(Register);

}  // namespace
}  // namespace quern::bench
