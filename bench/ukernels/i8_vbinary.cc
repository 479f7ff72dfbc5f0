#include "bench/support/run.h"
#include "src/ukernels/elementwise/i8_vbinary/binary.h"

namespace quern::bench {
namespace {

void Register(const quern_i8_vbinary_config& config) {
  quern_int8_binary_options options = quern_default_int8_binary_options();
  options.a = {0.02f, -3};
  options.b = options.output = {0.03f, 5};
  for (const auto operation : {quern_binary_operation_add, quern_binary_operation_multiply}) {
    for (const auto rounding : {quern_int8_rounding_float, quern_int8_rounding_fixed}) {
      options.operation = operation;
      options.rounding = rounding;
      const quern_binary_plan plan = quern_plan_binary(&options);
      const char* methods[] = {"/add", "/add_fixed", "/multiply", "/multiply_fixed"};
      RegisterInt8Run(
          std::string(config.name) + methods[plan.method],
          [=](size_t n, auto x, auto y) { config.ukernels[plan.method](n, x, y, y, &plan); });
    }
  }
}

QUERN_BENCHMARK_VARIANTS(i8_vbinary, Register);

}  // namespace
}  // namespace quern::bench
