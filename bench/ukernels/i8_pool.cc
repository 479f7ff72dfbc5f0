#include "bench/support/run.h"
#include "src/ukernels/channelwise/i8_pool/pool.h"

namespace quern::bench {
namespace {

void Register(const quern_i8_pool_config& config) {
  quern_pool_options options = {};
  options.output_min = INT8_MIN;
  options.output_max = INT8_MAX;
  options.input = options.output = {0.02f, -3};
  const char* methods[] = {"/max", "/divide", "/mean", "/mean_fixed"};
  for (int method = 0; method < quern_pool_method_count; method++) {
    const quern_pool_plan plan =
        quern_plan_pool(&options, static_cast<quern_pool_method>(method), 4);
    // 2×2 windows over two rows of 64 channels.
    RegisterInt8Run(std::string(config.name) + methods[method], [=](size_t n, auto x, auto y) {
      quern_region region = {};
      region.images.count = region.rows.count = 1;
      region.columns = {n / 256, 128, 64, 0};
      region.tap_rows = {2, n / 2, 0};
      region.tap_columns = {2, 64, 0};
      region.channels = 64;
      region.input = x;
      region.output = y;
      config.ukernels[method](&region, &plan);
    });
  }
}

QUERN_BENCHMARK_VARIANTS(i8_pool, Register);

}  // namespace
}  // namespace quern::bench
