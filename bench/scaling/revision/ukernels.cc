// The public microkernels, each as its getter gives it.
#include "bench/scaling/revision/case.h"
#include "bench/support/gemm.h"

namespace quern::bench {
namespace {

// A family's name, and a function that fetches its kernel from a library.
#define FAMILY(name) \
#name, [](const Library& library) { return API(quern_get_##name##_config)()->ukernel; }

template <typename Fetch>
Case Unary(const std::string& family, Fetch fetch, size_t count) {
  // These functions are finite from 0 to 10.
  static const Buffer<float> input = RandomBuffer(1 << 20, 0.001, 10);
  return FloatCase("ukernel/" + family + "/" + Sizes({count}), count, 1e-6,
                   [=](const Library& library, float* output) {
                     const auto ukernel = fetch(library);
                     return [=] { ukernel(count, input.data(), output); };
                   });
}

template <typename Fetch>
Case FixedPointLog(const std::string& family, Fetch fetch, size_t count) {
  return {"ukernel/" + family + "/" + Sizes({count}), quern_type_u16, count, 0,
          [=](const Library& library, void* output) {
            const auto ukernel = fetch(library);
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
    cases.push_back(Unary(FAMILY(f32_vtanh), count));
    cases.push_back(Unary(FAMILY(f32_vexp), count));
    cases.push_back(Unary(FAMILY(f32_vlog), count));
    cases.push_back(Unary(FAMILY(f32_vsigmoid), count));
    cases.push_back(Unary(FAMILY(f32_vgelu), count));
    cases.push_back(Unary(FAMILY(f32_vsilu), count));
    cases.push_back(FixedPointLog(FAMILY(u32_vlog), count));
    cases.push_back(FixedPointLog(FAMILY(u32_vlog_xnn2022), count));
  }
  for (const auto& [m, n, k] : kGemmShapes) {
    cases.push_back(Gemm(m, n, k));
  }
}

}  // namespace quern::bench
