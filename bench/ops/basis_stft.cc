#include "bench/support/basis-stft.h"

#include "bench/support/variants.h"

namespace quern::bench {
namespace {

void Register() {
  for (const BasisStftShape& shape : kBasisStftShapes) {
    RegisterOnEveryIsa(shape.name, [shape](benchmark::State& state) {
      BasisStftJob job(shape);
      for ([[maybe_unused]] auto _ : state) {
        if (job.Run() != quern_status_success) {
          state.SkipWithError("the operator refused");
        }
      }
      SetRate(state, "FLOP", shape.Flop());
    });
  }
}

QUERN_BENCHMARK_OPERATOR(Register);

}  // namespace
}  // namespace quern::bench
