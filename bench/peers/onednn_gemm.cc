// The GEMM microkernel beside oneDNN, whose time is the better of its SGEMM and its matmul
// primitive with reordered weights.
#include <dnnl.hpp>

#include "bench/support/buffer.h"
#include "bench/support/compare.h"
#include "quern.h"

namespace quern::bench {
namespace {

void CompareGemm(int64_t m, int64_t n, int64_t k, double target) {
  Buffer<float> a = RandomBuffer(m * k);
  Buffer<float> b = RandomBuffer(k * n);
  Buffer<float> ours(m * n);
  Buffer<float> by_sgemm(m * n);
  Buffer<float> by_matmul(m * n);

  const quern_f32_gemm_config* config = quern_get_f32_gemm_config();
  Buffer<float> packed(config->packed_count(n, k));
  config->pack(n, k, b.data(), n, 1, packed.data());

  using Tag = dnnl::memory::format_tag;
  const auto matrix = [](int64_t rows, int64_t columns, Tag tag) {
    return dnnl::memory::desc({rows, columns}, dnnl::memory::data_type::f32, tag);
  };
  const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  dnnl::stream stream(engine);
  const dnnl::matmul::primitive_desc plan(engine, matrix(m, k, Tag::ab), matrix(k, n, Tag::any),
                                          matrix(m, n, Tag::ab));
  dnnl::memory plain(matrix(k, n, Tag::ab), engine, b.data());
  dnnl::memory weights(plan.weights_desc(), engine);
  dnnl::reorder(plain, weights).execute(stream, plain, weights);
  const dnnl::matmul matmul(plan);
  const std::unordered_map<int, dnnl::memory> arguments = {
      {DNNL_ARG_SRC, {plan.src_desc(), engine, a.data()}},
      {DNNL_ARG_WEIGHTS, weights},
      {DNNL_ARG_DST, {plan.dst_desc(), engine, by_matmul.data()}},
  };

  const auto times = TimeInTurns({
      [&] { config->ukernel(m, n, k, a.data(), k, packed.data(), ours.data(), n, nullptr); },
      [&] { dnnl_sgemm('N', 'N', m, n, k, 1, a.data(), k, b.data(), n, 0, by_sgemm.data(), n); },
      [&] { matmul.execute(stream, arguments); },
  });
  const std::string work =
      "GEMM " + std::to_string(m) + "×" + std::to_string(n) + "×" + std::to_string(k);
  RequireSame(work, ours, by_sgemm, 1e-5);
  RequireSame(work, ours, by_matmul, 1e-5);
  Report(work, "oneDNN", times[0], std::min(times[1], times[2]), target);
}

}  // namespace
}  // namespace quern::bench

int main() {
  quern::bench::CompareGemm(256, 256, 256, 0.95);
  quern::bench::CompareGemm(258, 1000, 256, 0.95);
  quern::bench::CompareGemm(100, 72, 500, 0);
  quern::bench::CompareGemm(1, 1000, 512, 0);
}
