#include "bench/support/buffer.h"
#include "bench/support/variants.h"
#include "src/ukernels/elementwise/f32_convert/convert.h"

namespace quern::bench {
namespace {

void Convert(benchmark::State& state, quern_f32_convert_ukernel_fn ukernel) {
  // These bytes are normal numbers in every float type.
  const Buffer<uint8_t> input = RandomBuffer<uint8_t>(8192, 0x3C, 0x43);
  Buffer<float> output(input.size() / sizeof(float));
  for ([[maybe_unused]] auto _ : state) {
    ukernel(output.size(), input.data(), output.data(), quern_no_scaling());
  }
  SetRate(state, "elements", static_cast<double>(output.size()));
}

void Register(const quern_f32_convert_config& config) {
  for (const auto& [name, type] : {std::pair{"u8", quern_type_u8},
                                   {"i16", quern_type_i16},
                                   {"f16", quern_type_f16},
                                   {"bf16", quern_type_bf16}}) {
    const std::string stem = std::string(config.name) + "/" + name;
    benchmark::RegisterBenchmark((stem + "_to_f32").c_str(), Convert, config.to_f32[type]);
    benchmark::RegisterBenchmark((stem + "_from_f32").c_str(), Convert, config.from_f32[type]);
  }
}

QUERN_BENCHMARK_VARIANTS(f32_convert, Register);

}  // namespace
}  // namespace quern::bench
