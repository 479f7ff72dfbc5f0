#include "bench/support/run.h"
#include "src/ukernels/elementwise/i8_quantize/quantize.h"

namespace quern::bench {
namespace {

void Register(const quern_i8_quantize_config& config) {
  const std::string name = config.name;
  for (const auto rounding : {quern_int8_rounding_float, quern_int8_rounding_fixed}) {
    RegisterRun<float, int8_t>(name + (rounding == quern_int8_rounding_float ? "/float" : "/fixed"),
                               [=](size_t n, auto x, auto y) {
                                 config.quantize[rounding](n, x, y, {120, -128});
                               });
  }
  RegisterInt8Run<float>(name + "/dequantize", [=](size_t n, auto x, auto y) {
    config.dequantize(n, x, y, {0.02f, -3});
  });
}

QUERN_BENCHMARK_VARIANTS(i8_quantize, Register);

}  // namespace
}  // namespace quern::bench
