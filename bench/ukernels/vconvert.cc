#include <memory>

#include "bench/support/run.h"
#include "quern/convert-ukernel.h"

namespace quern::bench {
namespace {

void Register(const quern_vconvert_config& config) {
  const float scales[] = {0.0171f, 0.0175f, 0.0174f};
  quern_convert_scaling scaling = quern_default_convert_scaling();
  scaling.channels = 3;
  scaling.scales = scales;
  const auto plan = std::make_shared<Buffer<char>>(config.plan_size(3));
  config.plan(&scaling, plan->data());
  const std::string name = config.name;
  const auto from_u8 = [=](quern_type type) {
    return [=](size_t n, auto x, auto y) {
      config.ukernel(n, quern_type_u8, x, plan->data(), type, y);
    };
  };
  RegisterRun<uint8_t>(name + "/u8_to_f32", from_u8(quern_type_f32), 0, 255);
  RegisterRun<uint8_t, uint16_t>(name + "/u8_to_f16", from_u8(quern_type_f16), 0, 255);
}

QUERN_BENCHMARK_VARIANTS(vconvert, Register);

}  // namespace
}  // namespace quern::bench
