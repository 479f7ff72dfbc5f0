// The layers of Whisper-tiny and SmolLM2-135M, on many queries and on one, and a batched GEMM.
#include "bench/support/attention.h"

#include "bench/support/variants.h"
#include "quern/gemm.h"

namespace quern::bench {
namespace {

void BatchedGemm(benchmark::State& state) {
  constexpr size_t kBatch = 48, kSide = 64, kCount = kSide * kSide;
  const quern_gemm_options options = quern_default_gemm_options();
  const auto op = Create(quern_create_gemm, quern_delete_gemm, &options);
  const Buffer<float> a = RandomBuffer(kBatch * kCount), b = RandomBuffer(a.size());
  Buffer<float> c(a.size());
  Buffer<char> workspace(SizeFrom(quern_get_gemm_workspace_size, op.get(), kSide, kSide, kSide, 1));
  TimeOperator(state, "FLOP", 2 * c.size() * kSide, [&] {
    return quern_run_gemm_batch(op.get(), kBatch, kSide, kSide, kSide, a.data(), kCount, kSide,
                                b.data(), kCount, kSide, c.data(), kCount, kSide, workspace.data(),
                                workspace.size(), nullptr);
  });
}

void Register() {
  const std::pair<const char*, AttentionShape> layers[] = {
      {"encoder_head", {1, 1, 1500, 1500, 64}},
      {"cross_f32", {6, 6, 1, 1500, 64}},
      {"cross_f16", {6, 6, 1, 1500, 64, quern_type_f16}},
      {"prompt", {9, 3, 256, 256, 64, quern_type_f16, true}},
      {"next_token", {9, 3, 1, 256, 64, quern_type_f16, true}},
  };
  for (const auto& [name, shape] : layers) {
    RegisterOnEveryIsa(std::string("attention/") + name, [s = shape](benchmark::State& state) {
      AttentionLayer layer(s);
      TimeOperator(state, "FLOP", s.Flop(), [&] { return layer.Run(); });
    });
  }
  RegisterOnEveryIsa("batched_gemm", BatchedGemm);
}

QUERN_BENCHMARK_OPERATOR(Register);

}  // namespace
}  // namespace quern::bench
