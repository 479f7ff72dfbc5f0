// The public microkernels, each as its getter gives it.
#include "bench/scaling/revision/case.h"
#include "bench/support/gemm.h"

namespace quern::bench {
namespace {

// Getters of one form of kernel differ only in their config's name.
template <typename Config>
auto Ukernel(const Library& library, const std::string& family) {
  const std::string getter = "quern_get_" + family + "_config";
  return reinterpret_cast<const Config* (*)()>(library.Find(getter.c_str()))()->ukernel;
}

template <typename Config>
Case Unary(const std::string& family, size_t count) {
  // All four functions are finite from 0 to 10.
  static const Buffer<float> input = RandomBuffer(1 << 20, 0.001, 10);
  return FloatCase("ukernel/" + family + "/" + Sizes({count}), count, 1e-6,
                   [=](const Library& library, float* output) {
                     const auto ukernel = Ukernel<Config>(library, family);
                     return [=] { ukernel(count, input.data(), output); };
                   });
}

template <typename Config>
Case FixedPointLog(const std::string& family, size_t count) {
  return {"ukernel/" + family + "/" + Sizes({count}), quern_type_u16, count, 0,
          [=](const Library& library, void* output) {
            const auto ukernel = Ukernel<Config>(library, family);
            const auto* input = static_cast<const uint32_t*>(Bits());
            return [=] { ukernel(count, input, static_cast<uint16_t*>(output), 0, 64); };
          }};
}

Case Gemm(size_t m, size_t n, size_t k) {
  return FloatCase("ukernel/f32_gemm/" + Sizes({m, n, k}), m * n, 0,
                   [=](const Library& library, float* c) {
                     const quern_f32_gemm_config* config = API(quern_get_f32_gemm_config)();
                     const auto b = std::make_shared<Buffer<float>>(config->packed_count(n, k));
                     config->pack(n, k, Weights(), n, 1, b->data());
                     const float* a = Floats();
                     return [=] { config->ukernel(m, n, k, a, k, b->data(), c, n, nullptr); };
                   });
}

}  // namespace

void AddMicrokernels(Cases& cases) {
  for (const size_t count : {40, 4096, 1 << 20}) {
    cases.push_back(Unary<quern_f32_vtanh_config>("f32_vtanh", count));
    cases.push_back(Unary<quern_f32_vexp_config>("f32_vexp", count));
    cases.push_back(Unary<quern_f32_vlog_config>("f32_vlog", count));
    cases.push_back(Unary<quern_f32_vsigmoid_config>("f32_vsigmoid", count));
    cases.push_back(FixedPointLog<quern_u32_vlog_config>("u32_vlog", count));
    cases.push_back(FixedPointLog<quern_u32_vlog_xnn2022_config>("u32_vlog_xnn2022", count));
  }
  for (const auto& [m, n, k] : kGemmShapes) {
    cases.push_back(Gemm(m, n, k));
  }
}

}  // namespace quern::bench
