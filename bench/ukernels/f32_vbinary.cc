#include "bench/support/run.h"
#include "src/ukernels/elementwise/f32_vbinary/binary.h"

namespace quern::bench {
namespace {

void Register(const quern_f32_vbinary_config& config) {
  const std::string name = config.name;
  RegisterRun<float>(name + "/add", [=](size_t n, auto x, auto y) { config.add(n, x, x, y); });
  RegisterRun<float>(name + "/multiply",
                     [=](size_t n, auto x, auto y) { config.multiply(n, x, x, y); });
  RegisterRun<float>(name + "/divide_rows_of_64", [=](size_t n, auto x, auto y) {
    config.rows[quern_binary_operation_divide][quern_binary_form_b](n / 64, 64, x, 64, x, 1, y, 64);
  });
}

QUERN_BENCHMARK_VARIANTS(f32_vbinary, Register);

}  // namespace
}  // namespace quern::bench
