// Attention beside a square GEMM, whose time is scaled to as many FLOP. So a ratio is attention's
// share of the GEMM's rate. Its softmax counts for nothing, and nor do causally masked scores.
#include "bench/support/attention.h"
#include "bench/support/compare.h"
#include "quern/gemm.h"

namespace quern::bench {
namespace {

constexpr size_t kSide = 1024;

void Main() {
  const quern_gemm_options options = quern_default_gemm_options();
  const auto op = Create(quern_create_gemm, quern_delete_gemm, &options);
  const Buffer<float> a = RandomBuffer(kSide * kSide), b = RandomBuffer(a.size());
  Buffer<float> c(a.size());
  Buffer<char> workspace(SizeFrom(quern_get_gemm_workspace_size, op.get(), kSide, kSide, kSide, 1));
  const Call gemm = Bind(quern_run_gemm, op, kSide, kSide, kSide, a.data(), kSide, b.data(), kSide,
                         c.data(), kSide, workspace.data(), workspace.size(), nullptr);

  const std::pair<AttentionShape, double> cases[] = {
      {{6, 6, 1500, 1500, 64}, 0.8},
      {{6, 6, 1500, 1500, 64, quern_type_f16}, 0.8},
      {{12, 12, 197, 197, 64}, 0},
      {{9, 3, 256, 256, 64, quern_type_f16, true}, 0},
      {{8, 2, 1024, 1024, 128, quern_type_f16, true}, 0},
  };
  for (const auto& [s, target] : cases) {
    AttentionLayer layer(s);
    const auto times = TimeInTurns({[&] { Require(layer.Run()); }, gemm}, 7);
    const auto flop = static_cast<double>(s.Flop()) / (s.causal ? 2 : 1);
    Report("Attention, " + std::to_string(s.heads) + " heads of " + std::to_string(s.queries) +
               "×" + std::to_string(s.keys) + "×" + std::to_string(s.depth) +
               (s.type == quern_type_f16 ? ", f16 keys" : "") + (s.causal ? ", causal" : ""),
           "Quern, as many FLOP of GEMM", times[0], times[1] * flop / (2 * kSide * kSide * kSide),
           target);
  }
}

}  // namespace
}  // namespace quern::bench

int main() { quern::bench::Main(); }
